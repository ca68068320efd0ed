#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace loupe {

static_assert(std::endian::native == std::endian::little, "every supported processor is little-endian");

using Bytes = std::span<std::byte>;
using ByteView = std::span<const std::byte>;

/// The positions from `begin` up to, and not including, `end`.
struct Range {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t size() const { return end - begin; }
    bool empty() const { return end <= begin; }
    bool contains(std::int64_t position) const { return begin <= position && position < end; }
    bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
    Range intersected(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
    bool operator==(const Range&) const = default;
};

/// Reads a value from bytes of any alignment.
template <typename T>
T load(const void* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <typename T>
void store(void* bytes, T value) {
    std::memcpy(bytes, &value, sizeof value);
}

} // namespace loupe
