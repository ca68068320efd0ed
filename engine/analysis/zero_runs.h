#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// Each run of at least `shortest` zeros, by positions in the order of the storage, and in that order.
std::vector<Range> zeroRunsIn(const Tensor& tensor, std::int64_t shortest, const Job& job);

} // namespace loupe
