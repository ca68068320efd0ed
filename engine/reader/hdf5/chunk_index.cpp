#include "engine/reader/hdf5/chunk_index.h"

#include "engine/platform/checked.h"
#include "engine/platform/error.h"

// The structures are those of appendix C of the HDF5 File Format Specification.
namespace loupe::hdf5 {
namespace {

constexpr std::int64_t nowhere = -1;
constexpr std::int64_t blockStart = 14; // A signature, a version, a client and the address of the header.
constexpr std::int64_t checksumBytes = 4;

void require(bool holds) {
    if (!holds)
        fail("the index of its chunks is damaged");
}

/// Whether the structure was ever written.
bool isThere(const Fields& file, std::int64_t address, std::string_view signature) {
    require(address == nowhere || file.text(address, 4) == signature);
    return address != nowhere;
}

ChunkPlace chunkAt(const Fields& file, std::int64_t address, std::int64_t size, std::int64_t skipped) {
    if (address == nowhere)
        return {};
    const std::int64_t begin = checkedAdd(file.base, address);
    file.source->requireWithin(begin, size);
    return {{begin, begin + size}, static_cast<std::uint32_t>(skipped)};
}

constexpr std::int64_t entryBytes = 20;

ChunkPlace entryAt(const Fields& file, std::int64_t entry) {
    return chunkAt(file, file.number(entry), file.number(entry + 8), file.number(entry + 16, 4));
}

bool bitIsSet(const Fields& file, std::int64_t bitmap, std::int64_t bit) {
    return file.number(bitmap + bit / 8, 1) & 0x80 >> bit % 8;
}

/// `pages` is where the checksum before the first page lies.
ChunkPlace entryInPages(const Fields& file, std::int64_t pages, std::int64_t pageLength, std::int64_t number) {
    return entryAt(file, pages + (number / pageLength + 1) * checksumBytes + number * entryBytes);
}

std::int64_t pageLengthAt(const Fields& file, std::int64_t address) {
    require(file.number(address, 1) < 32);
    return std::int64_t{1} << file.number(address, 1);
}

ChunkPlace inFixedArray(const Fields& file, std::int64_t header, std::int64_t number) {
    if (!isThere(file, header, "FAHD") || !isThere(file, file.number(header + 16), "FADB"))
        return {};
    const std::int64_t count = file.number(header + 8);
    require(file.number(header + 6, 1) == entryBytes && number < count && count <= file.source->size());
    const std::int64_t pageLength = pageLengthAt(file, header + 7);
    const std::int64_t contents = file.number(header + 16) + blockStart;
    if (count <= pageLength)
        return entryAt(file, contents + number * entryBytes);
    if (!bitIsSet(file, contents, number / pageLength))
        return {};
    return entryInPages(file, contents + divideRoundingUp(divideRoundingUp(count, pageLength), 8), pageLength, number);
}

/// After a few entries of its own, it has levels of data blocks: each has twice the entries of the one before.
ChunkPlace inExtensibleArray(const Fields& file, std::int64_t header, std::int64_t number) {
    if (!isThere(file, header, "EAHD") || !isThere(file, file.number(header + 60), "EAIB"))
        return {};
    const std::int64_t offsetBytes = divideRoundingUp(file.number(header + 7, 1), 8);
    const std::int64_t ownEntries = file.number(header + 8, 1);
    const std::int64_t leastEntries = file.number(header + 9, 1);
    const auto leastPointers = static_cast<unsigned>(file.number(header + 10, 1));
    const std::int64_t pageLength = pageLengthAt(file, header + 11);
    require(file.number(header + 6, 1) == entryBytes && leastEntries > 0 && leastPointers > 0 &&
            number < std::int64_t{1} << 48);
    const std::int64_t own = file.number(header + 60) + blockStart;
    if (number < ownEntries)
        return entryAt(file, own + number * entryBytes);

    const auto blocksOf = [](int level) { return std::int64_t{1} << level / 2; };
    const auto entriesOf = [&](int level) { return leastEntries << (level + 1) / 2; };
    int level = 0;
    std::int64_t blocksBefore = 0;
    for (number -= ownEntries; number >= blocksOf(level) * entriesOf(level); ++level) {
        number -= blocksOf(level) * entriesOf(level);
        blocksBefore += blocksOf(level);
    }
    const std::int64_t block = number / entriesOf(level);
    const std::int64_t within = number % entriesOf(level);
    const std::int64_t pages = entriesOf(level) > pageLength ? entriesOf(level) / pageLength : 0;
    const std::int64_t directLevels = std::int64_t{2} * std::countr_zero(leastPointers);
    const std::int64_t pointers = own + ownEntries * entryBytes;
    std::int64_t pointer = pointers + 8 * (blocksBefore + block);
    if (level >= directLevels) {
        const std::int64_t secondary =
            file.number(pointers + 8 * (2 * (std::int64_t{leastPointers} - 1) + level - directLevels));
        if (!isThere(file, secondary, "EASB"))
            return {};
        const std::int64_t bitmap = secondary + blockStart + offsetBytes;
        if (pages > 0 && !bitIsSet(file, bitmap, block * pages + within / pageLength))
            return {};
        pointer = bitmap + blocksOf(level) * divideRoundingUp(pages, 8) + 8 * block;
    }
    if (!isThere(file, file.number(pointer), "EADB"))
        return {};
    const std::int64_t contents = file.number(pointer) + blockStart + offsetBytes;
    return pages > 0 ? entryInPages(file, contents, pageLength, within) : entryAt(file, contents + within * entryBytes);
}

std::int64_t bytesToCount(std::int64_t most) {
    return divideRoundingUp(std::bit_width(static_cast<std::uint64_t>(most)), 8);
}

ChunkPlace inTree(const Fields& file, std::int64_t header, const Index& place) {
    if (!isThere(file, header, "BTHD"))
        return {};
    constexpr std::int64_t nodeStart = 6;
    const std::int64_t room = file.number(header + 6, 4) - nodeStart - checksumBytes;
    const std::int64_t recordBytes = file.number(header + 10, 2);
    std::int64_t depth = file.number(header + 12, 2);
    require(recordBytes == entryBytes + 8 * std::ssize(place) && room >= recordBytes);

    // A pointer has the address of a child, how many records that has, and higher up, how many lie under it in all.
    const std::int64_t countBytes = bytesToCount(room / recordBytes);
    std::vector<std::int64_t> pointerBytes = {0};
    for (std::int64_t mostUnder = room / recordBytes; std::ssize(pointerBytes) <= depth;) {
        pointerBytes.push_back(8 + countBytes + (pointerBytes.size() > 1 ? bytesToCount(mostUnder) : 0));
        const std::int64_t most = (room - pointerBytes.back()) / (recordBytes + pointerBytes.back());
        mostUnder = checkedAdd(checkedMultiply(most + 1, mostUnder), most);
    }
    std::int64_t node = file.number(header + 16);
    for (std::int64_t count = file.number(header + 24, 2); isThere(file, node, depth > 0 ? "BTIN" : "BTLF"); --depth) {
        const std::string records = file.text(node + nodeStart, checkedMultiply(count, recordBytes));
        std::int64_t child = 0;
        for (Index key(place.size()); child < count; ++child) {
            std::memcpy(key.data(), &records[child * recordBytes + entryBytes], 8 * key.size());
            if (key == place)
                return entryAt(file, node + nodeStart + child * recordBytes);
            if (key > place)
                break;
        }
        if (depth == 0)
            break;
        const std::int64_t pointer = node + nodeStart + count * recordBytes + child * pointerBytes[depth];
        node = file.number(pointer);
        count = file.number(pointer + 8, countBytes);
    }
    return {};
}

/// Row-major among all the chunks that there can be, with an unlimited axis as the slowest.
std::int64_t numberOf(const Index& place, const Shape& most) {
    const auto unlimited = std::ranges::find(most, -1);
    std::int64_t number = unlimited == most.end() ? 0 : place[unlimited - most.begin()];
    for (std::size_t axis = 0; axis < place.size(); ++axis)
        if (most[axis] != -1)
            number = checkedAdd(checkedMultiply(number, most[axis]), place[axis]);
    return number;
}

} // namespace

ChunkPlace ChunkIndex::find(const Index& place, const Shape& most) const {
    const std::int64_t kind = layout + 5 + fields.number(layout + 3, 1) * fields.number(layout + 4, 1);
    switch (fields.number(kind, 1)) {
    case 1: return chunkAt(fields, fields.number(kind + 13), fields.number(kind + 1), fields.number(kind + 9, 4));
    case 3: return inFixedArray(fields, fields.number(kind + 2), numberOf(place, most));
    case 4: return inExtensibleArray(fields, fields.number(kind + 6), numberOf(place, most));
    case 5: return inTree(fields, fields.number(kind + 7), place);
    default: fail("the index of its chunks is of an unknown kind");
    }
}

} // namespace loupe::hdf5
