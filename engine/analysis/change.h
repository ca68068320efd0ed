#pragma once

#include "engine/analysis/statistics.h"

namespace loupe {

struct Change {
    Statistics now;
    /// ‖now − earlier‖ / ‖earlier‖, and 0 if they are equal. Empty unless all the values of both are finite.
    std::optional<double> relative;
};

/// Of one tensor at two steps of training. Where both have the same narrow type and strides, it reads each once.
Change changeOf(const Tensor& earlier, const Tensor& now, const Job& job);

} // namespace loupe
