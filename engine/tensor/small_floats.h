#pragma once

#include "engine/tensor/dtype.h"

#include <bit>
#include <span>

namespace loupe {

inline float bfloat16ToFloat(std::uint16_t bits) {
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

float float16ToFloat(std::uint16_t bits);

// Narrowing rounds to the nearest value, and a tie to the even one.
inline std::uint16_t floatToBfloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool isNan = (bits & 0x7fff'ffffU) > 0x7f80'0000U;
    return static_cast<std::uint16_t>(isNan ? 0x7fc0U : (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
}

std::uint16_t floatToFloat16(float value);

/// What is too large for a type without infinities becomes NaN.
std::uint8_t floatToFloat8(Scalar type, float value);

/// The OCP Microscaling format E2M1.
float float4ToFloat(std::uint8_t bits);

/// The value of each of the 256 bit patterns of a float8 type.
std::span<const float> float8Values(Scalar type);

} // namespace loupe
