#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe::cpu::simd {

/// Asks for the bytes a page further on. The processor's own prefetching stops at the end of each page.
inline void prefetchAhead([[maybe_unused]] const void* now, [[maybe_unused]] std::size_t bytes) {
#ifdef __GNUC__
    constexpr std::uintptr_t distance = 4096;
    constexpr std::size_t lineBytes = 64;
    const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(now) + distance; // It may lie past the end.
    for (std::size_t line = 0; line < bytes; line += lineBytes)
        __builtin_prefetch(reinterpret_cast<const void*>(ahead + line), 0, 2); // NOLINT(performance-no-int-to-ptr)
#endif
}

/// On AMD's processors, a loop that does little but read is a fifth faster left alone.
inline bool prefetchingHelpsPlainReads() {
#if defined(__GNUC__) && defined(__x86_64__)
    return !__builtin_cpu_is("amd");
#else
    return true;
#endif
}

} // namespace loupe::cpu::simd
