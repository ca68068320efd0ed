#include "engine/formats/hdf5/new_layouts.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"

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

bool hasLongAddresses(const Fields& file) {
    return file.text(file.number(8, 1) < 2 ? 13 : 9, 2) == "\x08\x08";
}

} // namespace

void NewLayouts::notice(const Fields& file, std::int64_t header) {
    if (file.text(header, 4) != "OHDR" || !hasLongAddresses(file))
        return;
    constexpr int layoutMessage = 8;
    constexpr int continuation = 16;
    const std::int64_t flags = file.number(header + 5, 1);
    const std::int64_t sizeAt = 6 + (flags & 0x20 ? 16 : 0) + (flags & 0x10 ? 4 : 0);
    const std::int64_t sizeBytes = 1 << (flags & 3);
    const std::size_t messageStart = flags & 4 ? 6 : 4;

    struct Block {
        std::int64_t address;
        std::int64_t firstMessage;
        std::int64_t size; ///< Without the checksum.
    };
    std::vector<Block> blocks = {
        {header, sizeAt + sizeBytes, checkedAdd(sizeAt + sizeBytes, file.number(header + sizeAt, sizeBytes))}};
    for (std::int64_t total = 0; !blocks.empty();) {
        const Block block = blocks.back();
        blocks.pop_back();
        total = checkedAdd(total, checkedAdd(block.size, 4096)); // Which also ends a cycle of blocks.
        limits::requireHeaderBytes(total);
        const std::string bytes = file.text(block.address, block.size);
        for (std::size_t at = block.firstMessage; at + messageStart + 2 <= bytes.size();
             at += messageStart + load<std::uint16_t>(&bytes[at + 1])) {
            const std::int64_t body = block.address + static_cast<std::int64_t>(at + messageStart);
            if (bytes[at] == continuation)
                blocks.push_back({file.number(body), 4, checkedAdd(file.number(body + 8), -4)});
            if (bytes[at] != layoutMessage)
                continue;
            if (bytes.substr(at + messageStart, 2) == "\5\2") { // Version 5, and chunked.
                replaceVersion(file, block.address, bytes, at + messageStart);
                m_indices.insert_or_assign(header, ChunkIndex{file, body});
            }
            return;
        }
    }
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
