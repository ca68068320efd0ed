#pragma once

#include "engine/analysis/simd/distance.h"
#include "engine/tensor/layout.h"

namespace loupe {

class Job;
class Tensor;

struct Difference {
    std::int64_t mismatches = 0;   ///< Beyond the tolerance. Two NaNs match.
    std::int64_t incomparable = 0; ///< Those of them that are not two finite numbers.

    std::int64_t finiteOnOneSide = 0;
    bool hasFigures = true; ///< False if there are elements, and none is finite in both.

    // Over the elements that are finite in both. As accurate as float64, and the same on any number of threads.
    double maxAbs = 0;
    double relativeError = 0;     ///< ‖A − B‖ / ‖A‖, and 0 if they are equal.
    std::optional<double> cosine; ///< Empty if either is all zeros.
    double normOfA = 0;
    double normOfError = 0;

    std::optional<Index> worst; ///< Empty if all are equal.
};

/// Streams two tensors of one shape, and of any types, once.
Difference differenceOf(const Tensor& a, const Tensor& b, Tolerance tolerance, const Job& job);

} // namespace loupe
