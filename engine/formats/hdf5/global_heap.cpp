#include "engine/formats/hdf5/global_heap.h"

#include "engine/platform/error.h"
#include "engine/platform/job.h"
#include "engine/platform/limits.h"

namespace loupe::hdf5 {

void requireSoundHeap(const Source& source, std::int64_t offset, ByteView head) {
    // The heap and each of its objects start with 16 bytes, of which the last 8 are a size.
    constexpr std::uint64_t headerBytes = 16;
    constexpr std::string_view signature("GCOL\1\0\0\0", 8);
    if (head.size() < headerBytes || !std::ranges::equal(head.first(8), std::as_bytes(std::span(signature))))
        return;
    const auto require = [](bool holds) {
        if (!holds)
            fail("it is damaged: a string does not fit the heap that holds it");
    };
    const auto size = load<std::uint64_t>(head.data() + 8);
    require(size <= static_cast<std::uint64_t>(source.size() - offset));
    limits::requireTextBytes(static_cast<std::int64_t>(size));
    const std::string heap = source.readText({offset, offset + static_cast<std::int64_t>(size)}, Job());
    for (std::uint64_t at = headerBytes; at + headerBytes <= size;) {
        const auto length = load<std::uint64_t>(&heap[at + 8]);
        const bool isFreeSpace = load<std::uint16_t>(&heap[at]) == 0; // Its size includes its header.
        require(isFreeSpace ? length >= headerBytes && length <= size - at : length <= size - at - headerBytes);
        at += isFreeSpace ? length : headerBytes + (length + 7) / 8 * 8;
    }
}

} // namespace loupe::hdf5
