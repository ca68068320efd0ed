#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe::cpu::simd {

/// Whether a result of that size is better written past the caches, which spares reading what it overwrites.
bool isWorthStreaming(std::int64_t bytes);

/// Copies past the caches. Call finishStreaming() before another thread may read the copy.
void stream(const std::byte* from, std::byte* to, std::int64_t size);
void finishStreaming();

} // namespace loupe::cpu::simd
