#pragma once

#include "engine/platform/error.h"

#include <cstdint>
#include <cstdlib>

namespace loupe {

/// No size, offset or count is larger, so any two of them add without overflow.
inline constexpr std::int64_t largestSize = (std::int64_t{1} << 62) - 1;

[[noreturn]] inline void failOverflow() {
    fail("a size or offset is too large to be real");
}

inline std::int64_t checkedSize(std::uint64_t value) {
    if (value > largestSize)
        failOverflow();
    return static_cast<std::int64_t>(value);
}

inline std::int64_t checkedMagnitude(std::int64_t value) {
    if (value > largestSize || value < -largestSize)
        failOverflow();
    return value;
}

inline std::int64_t checkedAdd(std::int64_t a, std::int64_t b) {
    return checkedMagnitude(checkedMagnitude(a) + checkedMagnitude(b));
}

inline std::int64_t checkedMultiply(std::int64_t a, std::int64_t b) {
    const bool areSmall = static_cast<std::uint64_t>(a | b) >> 31 == 0; // Then the division is spared.
    if (!areSmall && checkedMagnitude(a) != 0 && std::abs(checkedMagnitude(b)) > largestSize / std::abs(a))
        failOverflow();
    return a * b;
}

/// For a dividend that is not negative and a positive divisor.
constexpr std::int64_t divideRoundingUp(std::int64_t dividend, std::int64_t divisor) {
    return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

} // namespace loupe
