#include "engine/formats/hdf5/global_heap.h"

#include "engine/platform/error.h"
#include "engine/platform/limits.h"

namespace loupe::hdf5 {
namespace {

// The heap and each of its objects start with 16 bytes, of which the last 8 are a size.
constexpr std::int64_t headerBytes = 16;

void requireFit(bool fits) {
    if (!fits)
        fail("it is damaged: a string does not fit the heap that holds it");
}

std::string wholeHeap(const Source& source, std::int64_t offset) {
    const bool isWithin = offset >= 0 && offset <= source.size() - headerBytes;
    const std::string header = isWithin ? source.readText({offset, offset + headerBytes}, Job()) : "";
    if (!startsGlobalHeap(std::as_bytes(std::span(header))))
        fail("it is damaged: the heap of a string is missing");
    const auto size = load<std::int64_t>(&header[8]);
    requireFit(size >= 0 && size <= source.size() - offset);
    limits::requireTextBytes(size);
    return source.readText({offset, offset + size}, Job());
}

} // namespace

bool startsGlobalHeap(ByteView bytes) {
    constexpr std::string_view signature("GCOL\1\0\0\0", 8);
    return std::ssize(bytes) >= headerBytes && std::ranges::equal(bytes.first(8), std::as_bytes(std::span(signature)));
}

GlobalHeap readGlobalHeap(const Source& source, std::int64_t offset) {
    const std::string bytes = wholeHeap(source, offset);
    GlobalHeap heap;
    for (std::int64_t at = headerBytes; at + headerBytes <= std::ssize(bytes);) {
        const auto number = load<std::uint16_t>(&bytes[at]);
        const auto length = load<std::int64_t>(&bytes[at + 8]);
        const std::int64_t room = std::ssize(bytes) - at;
        if (number == 0) { // Free space, whose size includes its header.
            requireFit(length >= headerBytes && length <= room);
            at += length;
        } else {
            requireFit(length >= 0 && length <= room - headerBytes);
            heap[number] = bytes.substr(at + headerBytes, length);
            at += headerBytes + (length + 7) / 8 * 8;
        }
    }
    return heap;
}

} // namespace loupe::hdf5
