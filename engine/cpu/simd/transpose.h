#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe::cpu::simd {

/// Copies element (i, j) of `rows` packed rows to element (j, i). The pitches are in bytes.
void transpose(const std::byte* from, std::int64_t fromPitch, std::byte* to, std::int64_t toPitch, std::int64_t rows,
               std::int64_t columns, std::int64_t itemSize);

} // namespace loupe::cpu::simd
