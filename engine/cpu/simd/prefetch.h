#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe::cpu::simd {

/// Asks for those bytes to be brought to the second cache. They may lie past the end of what is allocated.
inline void prefetchAll([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t bytes,
                        [[maybe_unused]] std::uintptr_t distance = 0) {
#ifdef __GNUC__
    constexpr std::size_t lineBytes = 64;
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(start) + distance;
    for (std::size_t line = 0; line < bytes; line += lineBytes)
        __builtin_prefetch(reinterpret_cast<const void*>(first + line), 0, 2); // NOLINT(performance-no-int-to-ptr)
#endif
}

/// Asks for the bytes a page further on. The processor's own prefetching stops at the end of each page.
inline void prefetchAhead(const void* now, std::size_t bytes) {
    prefetchAll(now, bytes, 4096);
}

inline bool isMadeByAmd() {
#if defined(__GNUC__) && defined(__x86_64__)
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}

/// On AMD's processors, a loop that does little but read is a fifth faster left alone.
inline bool prefetchingHelpsPlainReads() {
    return !isMadeByAmd();
}

} // namespace loupe::cpu::simd
