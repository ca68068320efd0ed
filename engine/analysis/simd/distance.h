#pragma once

#include <cstdint>
#include <span>

namespace loupe {

/// Elements a and b match if |a − b| ≤ absolute + relative · |b|.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

namespace simd {

/// Plain sums over pairs of values. They mean something only if they all come out finite.
struct Distance {
    double squaresA = 0;
    double squaresB = 0;
    double squaredErrors = 0;
    double products = 0;
    double largestError = 0;
    std::int64_t mismatches = 0;
};

Distance distance(std::span<const float> a, std::span<const float> b, Tolerance tolerance);
Distance distance(std::span<const double> a, std::span<const double> b, Tolerance tolerance);

} // namespace simd
} // namespace loupe
