#pragma once

#include <cstdint>
#include <span>

namespace loupe::simd {

/// Counts values into equal bins from `low` to `high`, both included. Any other value, NaN too, is left out.
/// `values` lie in a Scratch.
void countIntoBins(std::span<const float> values, double low, double high, std::span<std::int64_t> bins);
void countIntoBins(std::span<const double> values, double low, double high, std::span<std::int64_t> bins);

/// Whether float arithmetic can tell the bins of that range apart.
bool binsFitFloat(double low, double high);

} // namespace loupe::simd
