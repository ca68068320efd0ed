#include "engine/cpu/simd/stream.h"

#include "engine/cpu/simd/prefetch.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/stream.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::cpu::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void streamAll(const std::byte* from, std::byte* to, std::int64_t size) {
    constexpr std::int64_t line = 64; // Only whole cache lines go past it.
    const hn::CappedTag<std::uint8_t, line> d;
    const std::int64_t head = std::min(size, -reinterpret_cast<std::intptr_t>(to) & (line - 1));
    const std::int64_t tail = head + (size - head) / line * line;
    std::copy(from, from + head, to);
    for (std::int64_t at = head; at < tail; at += static_cast<std::int64_t>(hn::Lanes(d)))
        hn::Stream(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from + at)), d,
                   reinterpret_cast<std::uint8_t*>(to + at));
    std::copy(from + tail, from + size, to + tail);
}

} // namespace
} // namespace loupe::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::cpu::simd {
namespace {

HWY_EXPORT(streamAll);

} // namespace

/// It gains a fifth on AMD's processors, and has not been measured on others.
bool isWorthStreaming(std::int64_t bytes) {
    constexpr std::int64_t lastCacheBytes = 32 << 20;
    return bytes >= lastCacheBytes && isMadeByAmd();
}

void stream(const std::byte* from, std::byte* to, std::int64_t size) {
    HWY_DYNAMIC_DISPATCH(streamAll)(from, to, size);
}

void finishStreaming() {
    hwy::FlushStream();
}

} // namespace loupe::cpu::simd
#endif
