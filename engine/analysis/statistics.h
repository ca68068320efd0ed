#pragma once

#include "engine/tensor/element.h"

#include <vector>

namespace loupe {

class Job;
class Tensor;

struct Statistics {
    std::int64_t finite = 0;
    std::int64_t nan = 0;
    std::int64_t inf = 0;
    std::int64_t zeros = 0;

    // Of the finite values, if there are any. As accurate as float64, and the same on any number of threads.
    Element min;
    Element max;
    double mean = 0;
    double std = 0; ///< With divisor n.

    /// max |x| / rms: 1 for a constant, about 5 for normal noise, and large if a few values dwarf the rest.
    double outlierScore() const;
};

/// Streams the tensor once. Text has no numbers, so all its counts are zero.
Statistics statistics(const Tensor& tensor, ComplexPart part, const Job& job);

struct Summary;
Statistics statisticsOf(const Summary& all, const DType& type);

/// Equal bins from `low` to `high`, both included.
struct Histogram {
    double low = 0;
    double high = 0;
    std::vector<std::int64_t> counts;
};

/// Exact counts, in at most `bins` bins. For whole numbers, each bin is centred on as many of them as the next.
Histogram histogram(const Tensor& tensor, ComplexPart part, double low, double high, int bins, const Job& job);

/// The finite values at those fractions of the sorted order. Exact up to a million elements; beyond that,
/// estimated from a million that are spread through the tensor. Empty if none of those is finite.
std::vector<double> quantiles(const Tensor& tensor, ComplexPart part, const std::vector<double>& fractions,
                              const Job& job);

} // namespace loupe
