#pragma once

#include "engine/analysis/statistics.h"

#include <functional>
#include <span>

namespace loupe {

class Job;
struct TensorEntry;

/// What reading all of one tensor found.
struct Measurement {
    Statistics statistics;
    Histogram histogram;
    std::string unsupported; ///< Why its values could not be read, if they could not.
};

/// Measures tensors in parallel, roughly in order, and calls `onMeasured` once for each, from any thread.
/// Tied tensors are read once, and one that cannot be decoded does not stop the others. With no bins, it skips
/// the second pass that a histogram takes.
void scan(std::span<const TensorEntry* const> entries, int histogramBins, const Job& job,
          const std::function<void(std::size_t, const Measurement&)>& onMeasured);

} // namespace loupe
