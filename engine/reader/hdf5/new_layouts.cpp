#include "engine/reader/hdf5/new_layouts.h"

#include "engine/platform/checked.h"

#include <H5public.h>

#include <array>

namespace loupe::hdf5 {
namespace {

/// Jenkins's lookup3, which the format uses for all its metadata.
std::uint32_t checksumOf(std::string bytes) {
    std::array<std::uint32_t, 3> state = {};
    state.fill(0xdeadbeef + static_cast<std::uint32_t>(bytes.size()));
    bytes.resize(divideRoundingUp(std::ssize(bytes), 12) * 12);
    const auto word = [&](std::size_t number) -> std::uint32_t& { return state.at(number % 3); };
    for (std::size_t at = 0; at < bytes.size(); at += 12) {
        for (std::size_t step = 0; at > 0 && step < 6; ++step) {
            word(step) =
                (word(step) - word(step + 2)) ^ std::rotl(word(step + 2), std::array{4, 6, 8, 16, 19, 4}[step]);
            word(step + 2) += word(step + 1);
        }
        for (std::size_t number = 0; number < 3; ++number)
            word(number) += load<std::uint32_t>(&bytes[at + 4 * number]);
    }
    for (std::size_t step = 0; const int turn : {14, 11, 25, 16, 4, 14, 24}) {
        word(step + 2) = (word(step + 2) ^ word(step + 1)) - std::rotl(word(step + 1), turn);
        ++step;
    }
    return state[2];
}

} // namespace

void NewLayouts::notice(const Fields& file, std::int64_t address) {
    if (H5_VERS_MAJOR >= 2 || file.addressBytes != 8 || file.lengthBytes != 8)
        return;
    const ObjectHeader header(file, address);
    const ObjectHeader::Message* layout = header.find(ObjectHeader::Message::Kind::Layout);
    if (!layout || !header.bodyOf(*layout).starts_with("\5\2")) // Of version 5, and chunked.
        return;
    const ObjectHeader::Block& block = header.blocks[layout->block];
    replaceVersion(file, block.address, block.bytes, layout->body.begin);
    m_indices.insert_or_assign(header.blocks.front().address, ChunkIndex{file, block.address + layout->body.begin});
}

void NewLayouts::replaceVersion(const Fields& file, std::int64_t block, std::string bytes, std::size_t at) {
    const std::int64_t end = block + std::ssize(bytes);
    if (checksumOf(bytes) != file.number(end, 4))
        return; // It is damaged, which the library will say.
    bytes[at] = 4;
    m_changes[file.base + block + static_cast<std::int64_t>(at)] = std::byte{4};
    const std::uint32_t checksum = checksumOf(std::move(bytes));
    for (int number = 0; number < 4; ++number)
        m_changes[file.base + end + number] = static_cast<std::byte>(checksum >> 8 * number);
}

void NewLayouts::disguise(std::int64_t offset, Bytes read) const {
    for (auto each = m_changes.lower_bound(offset); each != m_changes.lower_bound(offset + std::ssize(read)); ++each)
        read[each->first - offset] = each->second;
}

std::optional<ChunkIndex> NewLayouts::indexOf(std::int64_t header) const {
    const auto found = m_indices.find(header);
    return found == m_indices.end() ? std::nullopt : std::optional(found->second);
}

} // namespace loupe::hdf5
