#include "engine/formats/hdf5/screen.h"

#include "engine/formats/hdf5/global_heap.h"
#include "engine/formats/hdf5/messages.h"
#include "engine/platform/error.h"

namespace loupe::hdf5 {
namespace {

bool isInFile(const Fields& file, std::int64_t address, std::int64_t bytes) {
    return address >= 0 && bytes >= 0 && bytes <= file.source->size() - file.base - address;
}

/// The names of a group's links lie in a heap, whose free blocks form a list. Gives the address of its last byte.
std::int64_t checkNames(const Fields& file, std::string_view read) {
    constexpr std::int64_t endOfList = 1;
    Record heap(read.substr(8), translatable("its list of names"));
    const std::int64_t size = heap.number(file.lengthBytes);
    std::int64_t block = heap.number(file.lengthBytes);
    const std::int64_t names = heap.number(file.addressBytes);
    heap.require(size > 0 && isInFile(file, names, size));
    for (std::set<std::int64_t> seen; block != endOfList; block = file.number(names + block, file.lengthBytes))
        heap.require(block >= 0 && block <= size - 2 * file.lengthBytes && seen.insert(block).second);
    return names + size - 1;
}

/// The children of a node must be one level lower, or they could lead back to it.
void checkTree(const Fields& file, std::string_view read) {
    Record node(read.substr(4), translatable("its index"));
    const bool isOfChunks = node.number(1) == 1;
    const std::int64_t level = node.number(1);
    const std::int64_t children = node.number(2);
    node.take(2 * file.addressBytes);
    const std::string child = std::string(read.substr(0, 5)) + static_cast<char>(level - 1);
    const auto leadsDown = [&](std::int64_t keyBytes) {
        if (children * (keyBytes + file.addressBytes) > node.remaining())
            return false;
        Record entries = node;
        for (std::int64_t number = 0; number < children; ++number) {
            entries.take(keyBytes);
            const std::int64_t address = entries.number(file.addressBytes);
            if (!isInFile(file, address, 6) || file.text(address, 6) != child)
                return false;
        }
        return true;
    };
    bool isSound = level == 0 || (!isOfChunks && leadsDown(file.lengthBytes));
    for (std::int64_t rank = 1; !isSound && isOfChunks && rank <= 32; ++rank) // Which the node does not tell.
        isSound = leadsDown(8 * rank + 16);
    node.require(isSound);
}

} // namespace

void Screen::read(const Source& source, std::int64_t base, Request request, std::uint64_t address, Bytes out) {
    if (request == Request::Values && chunkBytes && *chunkBytes != std::ssize(out))
        fail("it is damaged: its index gives a chunk of {} bytes a size of {}", *chunkBytes, out.size());
    // The library reads ahead, and expects zeros past the end.
    const auto offset = static_cast<std::int64_t>(std::min<std::uint64_t>(address, source.size()));
    const std::size_t present = std::min<std::size_t>(out.size(), source.size() - offset);
    source.read(offset, out.first(present), Job());
    std::ranges::fill(out.subspan(present), std::byte());

    const std::string_view text(reinterpret_cast<const char*>(out.data()), out.size());
    const auto file = [&]() -> const Fields& { return m_file ? *m_file : m_file.emplace(source, base); };
    if (startsGlobalHeap(out))
        readGlobalHeap(source, offset);
    else if (request == Request::Header)
        passHeader(file(), offset - base, text);
    else if (request == Request::Names && text.size() > 8 && text.starts_with(std::string_view("HEAP\0", 5)))
        passNames(file(), text);
    else if (request == Request::Tree && text.starts_with("TREE"))
        checkTree(file(), text);
    if (request == Request::Names)
        std::for_each(m_unendedNames.lower_bound(offset), m_unendedNames.lower_bound(offset + std::ssize(out)),
                      [&](std::int64_t last) { out[last - offset] = std::byte(); });
    m_newLayouts.disguise(offset, out);
}

/// A sound heap may end in what is left of a removed name, so it is given an end and not refused.
void Screen::passNames(const Fields& file, std::string_view read) {
    if (const std::int64_t last = checkNames(file, read); file.number(last, 1) != 0)
        m_unendedNames.insert(file.base + last);
}

/// The library reads a guess at a header's length, then what is left of the first block, and then each other block.
/// In version 1, nothing in the bytes tells those from the start of a header.
void Screen::passHeader(const Fields& file, std::int64_t address, std::string_view read) {
    const std::int64_t end = address + std::ssize(read);
    if (m_sequels.erase(address) > 0)
        return;
    if (read.starts_with("FRHP")) // The header of a heap is asked for in the same way.
        m_sequels = {end};
    if (!ObjectHeader::startsAt(read))
        return;
    const ObjectHeader header(file, address);
    requireWellFormed(header, file);
    m_newLayouts.notice(header, file);
    m_sequels.clear();
    if (address + std::ssize(header.blocks.front().bytes) + (header.hasChecksums ? 4 : 0) > end)
        m_sequels.insert(end);
    for (const ObjectHeader::Block& block : std::span(header.blocks).subspan(1))
        m_sequels.insert(block.address);
}

} // namespace loupe::hdf5
