#include "engine/formats/hdf5/dataset.h"

#include "engine/formats/chunks/chunked_source.h"
#include "engine/formats/hdf5/chunking.h"
#include "engine/formats/text_tensor.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/tensor/sources/computed_source.h"

namespace loupe::hdf5 {
namespace {

constexpr std::string_view needsVersion2 = translatable(
    "HDF5 2 wrote it with libver=\"latest\", and for its type or its filters, only a build with HDF5 2 can read that");

/// Has the library read `box` into the corner of a row-major array of the shape `room`.
void readBox(const Object& dataset, hid_t type, const Box& box, const Shape& room, void* out) {
    const Lock lock;
    const Handle opened = dataset.open();
    const Handle from(H5Dget_space(opened));
    const Handle to(H5Screate_simple(static_cast<int>(room.size()), Lengths(room.begin(), room.end()).data(), nullptr));
    if (!room.empty()) {
        const Lengths start(box.start.begin(), box.start.end());
        const Lengths count(box.shape.begin(), box.shape.end());
        checked(H5Sselect_hyperslab(from, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
        checked(H5Sselect_hyperslab(to, H5S_SELECT_SET, Lengths(room.size()).data(), nullptr, count.data(), nullptr));
    }
    checked(H5Dread(opened, type, to, from, H5P_DEFAULT, out));
}

class Dataset {
public:
    Dataset(const Object& object, Shape shape)
        : m_object(object), m_opened(object.open()), m_properties(H5Dget_create_plist(m_opened)),
          m_shape(std::move(shape)) {}

    /// Its elements as `type`, in row-major order.
    SourcePtr source(const Handle& type, bool isStoredType) const {
        const H5D_layout_t layout = H5Pget_layout(m_properties);
        requireInThisFile();
        const std::int64_t itemSize = checkedSize(H5Tget_size(type));
        const std::int64_t count = elementCount(m_shape);
        const bool isWritten = layout == H5D_CHUNKED || H5Dget_storage_size(m_opened) > 0;
        if (layout == H5D_CONTIGUOUS && isStoredType && isWritten)
            return subSource(m_object.container().source(), checkedSize(H5Dget_offset(m_opened)),
                             checkedMultiply(count, itemSize));

        Chunking chunking{m_shape, slabsOf(m_shape, itemSize, slabBytes)};
        std::optional<std::int64_t> written = isWritten ? std::nullopt : std::optional(0);
        if (layout == H5D_CHUNKED) {
            chunking = Chunking::of(m_properties, m_shape, isStoredType ? itemSize : m_object.storedItemSize());
            if (const std::optional<ChunkIndex> index = m_object.chunkIndex())
                return sourceThrough(*index, chunking, type, isStoredType);
            if (count > limits::expandedElements) // Counting reads the whole index of chunks.
                written = writtenChunks();
        }
        const bool isDirect = isStoredType && chunking.codecs;
        const Chunking pieces = isDirect || written ? chunking : chunking.joined(itemSize);
        const auto read = [=, object = m_object](const Index& place, Bytes out, const Job& job) {
            const Box box = pieces.boxAt(place);
            if (!isDirect)
                requireWholeChunks(object, chunking, box, job);
            else if (readEncoded(object, box.start, *chunking.codecs, out))
                return true;
            std::ranges::fill(out, std::byte()); // The library leaves alone what has no fill value.
            readBox(object, type, box, pieces.chunk, out.data());
            return true;
        };
        return chunkedSource({m_shape, pieces.chunk, itemSize, read, {}, written});
    }

    /// Strings are read at once, because the longest decides the type.
    Tensor text(const Member& member, const Shape& whole, const Job& job) const {
        requireInThisFile();
        if (m_object.chunkIndex())
            fail("{}", translated(needsVersion2));
        limits::requireTextBytes(checkedMultiply(elementCount(whole), sizeof(std::string)));
        if (H5Pget_layout(m_properties) == H5D_CHUNKED)
            requireWholeChunks(m_object, Chunking::of(m_properties, m_shape, m_object.storedItemSize()),
                               {Index(m_shape.size()), m_shape}, job);
        const std::int64_t count = elementCount(m_shape);
        constexpr std::int64_t together = 4096;
        const VariableStrings& strings = m_object.container().strings();
        std::vector<std::string> texts;
        for (std::int64_t first = 0; first < count; first += together) {
            for (const Box& box : boxesOfRun(m_shape, {first, std::min(first + together, count)})) {
                job.throwIfCancelled();
                std::vector<StringPlace> places(elementCount(box.shape) * member.within.count());
                readBox(m_object, member.alone, box, box.shape, places.data());
                for (const StringPlace& place : places)
                    limits::requireTextBytes(std::ssize(texts.emplace_back(strings.at(place))) * count);
            }
        }
        return textTensor(texts, whole);
    }

private:
    SourcePtr sourceThrough(const ChunkIndex& index, const Chunking& chunking, const Handle& type,
                            bool isStoredType) const {
        if (!chunking.codecs || !isStoredType)
            fail("{}", translated(needsVersion2));
        Lengths limit(m_shape.size());
        checked(H5Sget_simple_extent_dims(Handle(H5Dget_space(m_opened)), nullptr, limit.data()));
        Shape most(limit.size());
        std::ranges::transform(limit, chunking.chunk, most.begin(), [](hsize_t length, std::int64_t chunk) {
            return length == H5S_UNLIMITED || chunk == 0 ? -1 : divideRoundingUp(checkedSize(length), chunk);
        });
        limits::requireTextBytes(checkedSize(H5Tget_size(type)));
        std::string fill(H5Tget_size(type), '\0');
        H5Pget_fill_value(m_properties, type, fill.data()); // It fails if there is none, which leaves zeros.
        const auto read = [object = m_object, index, most, codecs = *chunking.codecs](const Index& place, Bytes out,
                                                                                      const Job& job) {
            const std::optional<StoredChunk> chunk = index.find(place, most);
            if (chunk)
                decodeInto(object.container().source()->readText(chunk->bytes, job), applied(codecs, chunk->skipped),
                           out);
            return chunk.has_value();
        };
        // Each chunk that was written has an entry of more than 16 bytes.
        return chunkedSource({m_shape, chunking.chunk, std::ssize(fill), read, fill, index.fields.source->size() / 16});
    }

    void requireInThisFile() const {
        if (H5Pget_layout(m_properties) == H5D_VIRTUAL)
            fail("it is a virtual dataset, put together from others; open those");
        if (H5Pget_external_count(m_properties) > 0)
            fail("its values lie in a file of raw bytes outside this one; open that as raw bytes");
        m_object.requireEveryElement(m_properties);
    }

    std::int64_t writtenChunks() const {
        hsize_t count = 0;
        checked(H5Dget_num_chunks(m_opened, Handle(H5Dget_space(m_opened)), &count));
        return checkedSize(count);
    }

    Object m_object;
    Handle m_opened;
    Handle m_properties;
    Shape m_shape;
};

} // namespace

std::vector<TensorEntry> tensorsOf(const Object& dataset, const ComplexNames& complex, const Job& job) {
    const Lock lock;
    const std::optional<Shape> shape = dataset.shape();
    if (!shape)
        return {{.unsupported = translated("it has neither values nor a shape, as h5py.Empty makes")}};
    const Handle type(H5Dget_type(dataset.open()));
    std::vector<Member> members = membersOf(type, complex);
    // Keras writes the bytes of a type that HDF5 lacks, and names it in an attribute.
    if (members.size() == 1 && members[0].label == "void16" && dataset.attribute("dtype") == "bfloat16")
        members[0] = {.alone = type, .label = "bfloat16", .type = Scalar::BFloat16};
    const bool isStoredType =
        std::ranges::all_of(members, [](const Member& member) { return member.access == Member::Access::AsStored; });

    const Dataset reader(dataset, *shape);
    std::shared_ptr<Storage> shared;
    const auto tensorOf = [&](const Member& member, const Layout& stored) {
        if (member.access == Member::Access::VariableText)
            return reader.text(member, stored.shape, job);
        if (!member.type)
            fail("{}", member.whyNot);
        if (!isStoredType)
            return Tensor::over(reader.source(member.alone, false), *member.type, stored.shape);
        if (!shared)
            shared = std::make_shared<Storage>(Buffer(reader.source(type, true)));
        return Tensor(*member.type, stored, shared);
    };
    std::vector<TensorEntry> tensors;
    tensors.reserve(members.size());
    for (const Member& member : members)
        tensors.push_back(TensorEntry::guarded(member.suffix, [&](TensorEntry& entry) {
            const Layout stored = Layout::rowMajor(*shape, checkedSize(H5Tget_size(type))).nested(member.within);
            entry = {.dtype = member.label, .shape = stored.shape};
            entry = TensorEntry::plain(tensorOf(member, stored), member.label);
        }));
    return tensors;
}

} // namespace loupe::hdf5
