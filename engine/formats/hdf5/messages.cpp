#include "engine/formats/hdf5/messages.h"

#include "engine/formats/hdf5/global_heap.h"
#include "engine/formats/hdf5/type_message.h"
#include "engine/platform/checked.h"

// See IV.A.2 of the HDF5 File Format Specification.
namespace loupe::hdf5 {
namespace {

using Kind = ObjectHeader::Message::Kind;

struct Extent {
    std::int64_t rank;
    std::int64_t count;
};

/// Where a shared message is: in another header, or else in a heap, which has checksums.
std::optional<std::int64_t> headerOfShared(Record shared, const Fields& file) {
    const std::int64_t version = shared.number(1);
    const std::int64_t place = shared.number(1);
    shared.require(version >= 1 && version <= 3 && (place != 1 || version != 2));
    if (version == 3 && place == 1) {
        shared.take(8);
        return std::nullopt;
    }
    shared.take(version == 1 ? 6 + file.lengthBytes : 0);
    return shared.number(file.addressBytes);
}

/// Only a type is ever shared through another header.
void requireInHeap(const Record& shared, const Fields& file) {
    shared.require(!headerOfShared(shared, file));
}

std::optional<StoredType> typeIn(Record type, bool isShared, const Fields& file) {
    if (!isShared)
        return readType(type, file);
    const std::optional<std::int64_t> address = headerOfShared(type, file);
    if (!address)
        return std::nullopt;
    const ObjectHeader named(file, *address);
    const ObjectHeader::Message* own = named.find(Kind::Type);
    type.require(own && !own->isShared);
    return typeIn({named.bodyOf(*own), translatable("its named type")}, false, file);
}

std::optional<Extent> extentIn(Record shape, bool isShared, const Fields& file) {
    if (isShared) {
        requireInHeap(shape, file);
        return std::nullopt;
    }
    const std::int64_t version = shape.number(1);
    const std::int64_t rank = shape.number(1);
    const bool hasLimits = shape.number(1) & 1;
    const std::int64_t form = shape.part(version == 1 ? 5 : 1).number(1); // Scalar, simple or null.
    shape.require(rank <= 32 && (version == 1 || (version == 2 && (form == 1 || (form <= 2 && rank == 0)))));
    Record lengths = shape.part(rank * file.lengthBytes);
    Extent extent{rank, version == 2 && form == 2 ? 0 : 1};
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        const std::int64_t length = lengths.number(file.lengthBytes);
        const std::int64_t limit = hasLimits ? shape.number(file.lengthBytes) : length;
        shape.require(limit < 0 || length <= limit);
        extent.count = shape.product(extent.count, length);
    }
    return extent;
}

void checkAttribute(Record attribute, const Fields& file) {
    const std::int64_t version = attribute.number(1);
    const std::int64_t shared = attribute.number(1) * (version == 1 ? 0 : 1);
    attribute.require(version >= 1 && version <= 3 && shared <= 3);
    Record sizes = attribute.part(version == 3 ? 7 : 6);
    const auto next = [&] { return attribute.part(sizes.number(2), version == 1 ? 8 : 1); };
    Record name = next();
    name.skipName(1);
    attribute.require(name.remaining() == 0);
    const std::optional<StoredType> type = typeIn(next(), shared & 1, file);
    const std::optional<Extent> extent = extentIn(next(), shared & 2, file);
    if (type && extent)
        attribute.take(attribute.product(extent->count, type->size));
}

/// Even what the library would refuse, since it then frees the unset entries of its table of links.
void checkLink(Record link, const Fields& file) {
    constexpr std::int64_t hard = 0;
    constexpr std::int64_t soft = 1;
    constexpr std::int64_t external = 64; // Those above are the user's own.
    const std::int64_t version = link.number(1);
    const std::int64_t flags = link.number(1);
    const std::int64_t kind = link.number(flags & 8 ? 1 : 0);
    link.take(flags & 4 ? 8 : 0);
    const std::int64_t encoding = link.number(flags & 16 ? 1 : 0);
    const std::string_view name = link.take(link.number(1 << (flags & 3)));
    Record target = link.part(kind == hard ? file.addressBytes : link.number(2));
    link.require(version == 1 && flags < 32 && encoding <= 1 && !name.empty() &&
                 (kind >= external || (kind <= soft && target.remaining() > 0)));
    if (kind == external) { // Its flags, a file and a path.
        target.take(1);
        target.skipName(1);
        target.skipName(1);
    }
}

void checkExternalFiles(Record list, const Fields& file) {
    list.take(4);
    const std::int64_t room = list.number(2);
    const std::int64_t used = list.number(2);
    list.require(room > 0 && used <= room);
    const std::int64_t heap = list.number(file.addressBytes);
    const std::int64_t nameBytes = file.number(heap + 8, file.lengthBytes);
    for (std::int64_t number = 0; number < used; ++number) {
        const std::int64_t name = list.part(3 * file.lengthBytes).number(file.lengthBytes);
        list.require(name >= 0 && name < nameBytes);
    }
}

/// From its size on.
void checkFillValue(Record fill, std::optional<StoredType> type, const Fields& file) {
    const std::int64_t size = static_cast<std::int32_t>(fill.number(4));
    if (size <= 0)
        return;
    Record value = fill.part(size);
    fill.require(!type || type->size == size);
    if (!type || type->listItemSize == 0)
        return;
    // The library fetches it for whoever asks for any property of the dataset.
    const std::int64_t bytes = value.product(value.number(4), type->listItemSize);
    if (const std::int64_t address = value.number(file.addressBytes); address != 0) {
        const GlobalHeap heap = readGlobalHeap(*file.source, checkedAdd(file.base, address));
        const auto found = heap.find(value.number(4));
        fill.require(found != heap.end() && std::ssize(found->second) == bytes);
    }
}

/// Gives the elements of one chunk, if it has chunks.
std::optional<std::int64_t> checkLayout(Record layout, std::optional<Extent> extent, const Fields& file) {
    constexpr std::int64_t chunked = 2;
    const std::int64_t version = layout.number(1);
    std::int64_t axes = version < 3 ? layout.number(1) : 0;
    const std::int64_t form = layout.number(1);
    layout.require(form <= chunked || version >= 4);
    std::int64_t lengthBytes = 4;
    if (version < 3) {
        layout.take(5 + (form == 0 ? 0 : file.addressBytes));
    } else if (form == chunked && version == 3) {
        axes = layout.number(1);
        layout.take(file.addressBytes);
    } else if (form == chunked) {
        layout.take(1);
        axes = layout.number(1);
        lengthBytes = layout.number(1);
    } else {
        layout.take(form == 0 ? 2 : file.addressBytes + 4);
    }
    Record lengths = layout.part(axes * lengthBytes);
    if (form != chunked)
        return std::nullopt;
    std::int64_t count = 1;
    for (std::int64_t axis = 1; axis < axes; ++axis) // The last is the size of an element.
        count = layout.product(count, lengths.number(lengthBytes));
    layout.require(axes > 1 && count > 0 && lengths.number(lengthBytes) > 0 && (!extent || axes == extent->rank + 1));
    return count;
}

void checkFilters(Record filters, std::optional<std::int64_t> chunkCount, std::optional<StoredType> type) {
    constexpr std::int64_t szip = 4;
    constexpr std::int64_t bitPacking = 5;
    constexpr std::int64_t scaleAndOffset = 6;
    const bool isPadded = filters.number(1) == 1;
    for (std::int64_t left = filters.part(isPadded ? 7 : 1).number(1); left > 0; --left) {
        const std::int64_t filter = filters.number(2);
        const std::int64_t nameBytes = isPadded || filter >= 256 ? filters.number(2) : 0;
        filters.take(2);
        const std::int64_t count = filters.number(2);
        if (nameBytes > 0)
            filters.part(nameBytes).skipName(1);
        Record values = filters.part(4 * count, isPadded ? 8 : 1);
        if (filter == szip) { // After its options: the elements of a block, their bits, and those of a line.
            values.take(4);
            for (const std::int64_t most : {32, 64, 4096}) {
                const std::int64_t value = values.number(4);
                filters.require(value > 0 && value <= most);
            }
        }
        // These two make their result as large as their third and fifth values say.
        if (filter == scaleAndOffset || (filter == bitPacking && count != 3)) {
            values.take(8);
            const std::int64_t elements = values.part(8).number(4);
            const std::int64_t size = values.number(4);
            filters.require(chunkCount.value_or(elements) == elements && (!type || type->size == size));
        }
    }
}

} // namespace

void requireWellFormed(const ObjectHeader& header, const Fields& file) {
    const auto forEach = [&](Kind kind, std::string_view name, const auto& check) {
        for (const ObjectHeader::Message& message : header.messages) {
            if (message.kind != kind)
                continue;
            const Record record(header.bodyOf(message), name);
            if constexpr (requires { check(record, message.isShared); })
                check(record, message.isShared);
            else
                message.isShared ? requireInHeap(record, file) : check(record);
        }
    };
    // Of two messages of a kind, the library goes by the first.
    const auto keepFirst = [](auto& kept, const auto& found) { kept = kept ? kept : found; };
    std::optional<StoredType> type;
    std::optional<Extent> extent;
    std::optional<std::int64_t> chunkCount;
    forEach(Kind::Type, translatable("its type"),
            [&](Record record, bool isShared) { keepFirst(type, typeIn(record, isShared, file)); });
    forEach(Kind::Shape, translatable("its shape"),
            [&](Record shape, bool isShared) { keepFirst(extent, extentIn(shape, isShared, file)); });
    forEach(Kind::Layout, translatable("its layout"),
            [&](Record layout) { keepFirst(chunkCount, checkLayout(layout, extent, file)); });
    forEach(Kind::Filters, translatable("its list of filters"),
            [&](Record filters) { checkFilters(filters, chunkCount, type); });
    forEach(Kind::FillValue, translatable("its fill value"), [&](Record fill) {
        if (fill.number(1) < 3 ? fill.take(3).back() != 0 : (fill.number(1) & 0x30) == 0x20) // Whether there is one.
            checkFillValue(fill, type, file);
    });
    forEach(Kind::OldFillValue, translatable("its fill value"), [&](Record fill) { checkFillValue(fill, type, file); });
    forEach(Kind::ExternalFiles, translatable("its list of files"),
            [&](Record list) { checkExternalFiles(list, file); });
    forEach(Kind::Attribute, translatable("an attribute"), [&](Record attribute) { checkAttribute(attribute, file); });
    forEach(Kind::Link, translatable("a link"), [&](Record link) { checkLink(link, file); });
}

std::optional<std::int64_t> storedItemSize(const ObjectHeader& header, const Fields& file) {
    const ObjectHeader::Message* message = header.find(Kind::Type);
    const std::optional<StoredType> type =
        message ? typeIn({header.bodyOf(*message), translatable("its type")}, message->isShared, file) : std::nullopt;
    return type ? std::optional(type->size) : std::nullopt;
}

} // namespace loupe::hdf5
