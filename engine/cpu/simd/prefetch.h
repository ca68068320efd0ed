#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe::cpu::simd {

/// Asks for the bytes a page further on. The processor's own prefetching stops at the end of each page.
inline void prefetchAhead(const void* now, std::size_t bytes) {
    constexpr std::uintptr_t distance = 4096;
    constexpr std::size_t lineBytes = 64;
    for (std::size_t line = 0; line < bytes;
         line += lineBytes) // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the end.
        __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(now) + distance + line), 0,
                           2);
}

} // namespace loupe::cpu::simd
