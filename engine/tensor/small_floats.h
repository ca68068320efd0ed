#pragma once

#include "engine/tensor/dtype.h"

#include <bit>
#include <span>

namespace loupe {

inline float bfloat16ToFloat(std::uint16_t bits) {
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

float float16ToFloat(std::uint16_t bits);

/// The OCP Microscaling format E2M1.
float float4ToFloat(std::uint8_t bits);

/// The value of each of the 256 bit patterns of a float8 type.
std::span<const float> float8Values(Scalar type);

} // namespace loupe
