#pragma once

#include <cstdint>
#include <vector>

namespace loupe {

class Job;
class Tensor;

/// The singular values of a matrix, which is streamed.
struct Spectrum {
    /// All of them if a side is at most `longestExactSide`, and else the first 64, by a seeded randomized method.
    static Spectrum of(const Tensor& matrix, const Job& job, std::int64_t longestExactSide = 1024);

    std::vector<double> values; ///< Descending. They come from squares, so those below 1e-7 of the first are noise.
    double effectiveRank = 0;   ///< (Σσ²)² / Σσ⁴, which is k for k equal values.
    std::int64_t holdingNineTenths = 0; ///< How many it takes for 90 % of Σσ², or 0 if `values` are too few.
    bool isEstimate = false;
};

} // namespace loupe
