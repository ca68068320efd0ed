#include "engine/formats/zarr/array.h"

#include "engine/formats/archive/decompressed_source.h"
#include "engine/formats/chunks/assembled_tensor.h"
#include "engine/formats/chunks/chunked_source.h"
#include "engine/formats/text_tensor.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/lru_cache.h"
#include "engine/platform/text.h"
#include <utility>

namespace loupe::zarr {
namespace {

Shape inOrder(const Shape& values, const Axes& order) {
    Shape ordered(order.size());
    std::ranges::transform(order, ordered.begin(), [&](int axis) { return values[axis]; });
    return ordered;
}

Axes inverseOf(const Axes& order) {
    Axes inverse(order.size());
    for (int at = 0; at < std::ssize(order); ++at)
        inverse[order[at]] = at;
    return inverse;
}

/// Finds the encoded bytes of chunks, in files of their own or in shards.
class ChunkFiles {
public:
    ChunkFiles(Metadata metadata, std::shared_ptr<const FileTree> store, std::string prefix)
        : m_metadata(std::move(metadata)), m_store(std::move(store)), m_prefix(std::move(prefix)) {}

    /// The chunk at `place`, which is given in the stored order of axes. Null if it was never written.
    SourcePtr find(const Index& place, const Job& job) const {
        Index within = inOrder(place, inverseOf(m_metadata.order));
        for (std::size_t axis = 0; m_metadata.sharding && axis < within.size(); ++axis)
            within[axis] %= m_metadata.sharding->chunks[axis];
        const std::string key = keyOf(place);
        SourcePtr source = m_store->open(key);
        if (source && m_metadata.sharding) {
            const std::optional<Range> range = rangeInShard(*m_metadata.sharding, key, *source, within, job);
            source = range ? subSource(source, range->begin, range->size()) : nullptr;
        }
        if (!source && m_metadata.hasAllChunks)
            fail("it is missing");
        return source;
    }

    /// Calls `decode` with that chunk. False if there is none.
    template <typename Decode>
    bool read(const Index& place, const Job& job, const Decode& decode) const try {
        const SourcePtr source = find(place, job);
        if (source)
            decode(source->readText({0, source->size()}, job));
        return source != nullptr;
    } catch (const Error& error) {
        throw error.in(phrase("its chunk {}", quote(keyOf(place))));
    }

private:
    std::string keyOf(const Index& place) const {
        Index file = inOrder(place, inverseOf(m_metadata.order));
        for (std::size_t axis = 0; m_metadata.sharding && axis < file.size(); ++axis)
            file[axis] /= m_metadata.sharding->chunks[axis];
        std::string key = m_metadata.keyStart;
        for (const std::int64_t index : file)
            key += (key.empty() ? "" : m_metadata.keySeparator) + std::to_string(index);
        return m_prefix + (key.empty() ? "0" : key);
    }

    /// The index has an offset and a size for each chunk, with all bits set for one that is missing.
    std::optional<Range> rangeInShard(const Sharding& sharding, const std::string& key, const Source& shard,
                                      const Index& within, const Job& job) const {
        std::shared_ptr<const std::string> index = m_indices.find(key);
        if (!index) {
            const std::int64_t size =
                checkedAdd(checkedMultiply(elementCount(sharding.chunks), 16), 4 * std::ssize(sharding.indexCodecs));
            shard.requireWithin(0, size);
            const std::int64_t begin = sharding.indexIsFirst ? 0 : shard.size() - size;
            index = std::make_shared<std::string>(
                decoded(shard.readText({begin, begin + size}, job), sharding.indexCodecs, size));
            m_indices.insert(key, index, size + 256);
        }
        const std::int64_t at = positionOf(inOrder(sharding.chunks, sharding.order), inOrder(within, sharding.order));
        const auto number = [&](int half) {
            std::string bytes = index->substr(at * 16 + half * std::int64_t{8}, 8);
            if (sharding.indexIsBigEndian)
                std::ranges::reverse(bytes);
            return load<std::int64_t>(bytes.data());
        };
        if (number(0) == -1 && number(1) == -1)
            return std::nullopt;
        shard.requireWithin(number(0), number(1));
        return Range{number(0), number(0) + number(1)};
    }

    Metadata m_metadata;
    std::shared_ptr<const FileTree> m_store;
    std::string m_prefix;
    mutable LruCache<std::string, std::string> m_indices{4 << 20};
};

/// A chunk of strings has their count, then the length and the bytes of each. All numbers take 32 bits.
std::vector<std::string_view> stringsIn(std::string_view chunk, std::int64_t count) {
    const auto take = [&](std::size_t size) {
        if (chunk.size() < size)
            fail("it ends in the middle of a string");
        return std::exchange(chunk, chunk.substr(size)).substr(0, size);
    };
    const auto length = [&] { return load<std::uint32_t>(&take(4).front()); };
    if (length() != count)
        fail("it does not have {} strings, as its shape says", grouped(count));
    std::vector<std::string_view> strings;
    while (std::ssize(strings) < count)
        strings.push_back(take(length()));
    return strings;
}

/// Strings are read at once, because the longest decides the type.
Tensor variableText(const ChunkFiles& files, const Metadata& metadata, const Job& job) {
    const Shape shape = inOrder(metadata.shape, metadata.order);
    const Shape chunk = inOrder(metadata.chunk, metadata.order);
    limits::requireTextBytes(checkedMultiply(elementCount(shape), sizeof(std::string) + metadata.fill.size()));
    std::vector<std::string> texts(elementCount(shape), metadata.fill);
    const Shape grid = chunkGrid(shape, chunk);
    for (std::int64_t number = 0; number < elementCount(grid); ++number) {
        job.throwIfCancelled();
        const Index place = indexAt(grid, number);
        files.read(place, job, [&](std::string_view stored) {
            const std::string bytes = decoded(stored, metadata.codecs, limits::textBytes);
            std::int64_t position = 0;
            for (const std::string_view text : stringsIn(bytes, elementCount(chunk))) {
                Index index = indexAt(chunk, position++);
                for (std::size_t axis = 0; axis < index.size(); ++axis)
                    index[axis] += place[axis] * chunk[axis];
                limits::requireTextBytes(std::ssize(text) * std::ssize(texts));
                if (std::ranges::equal(index, shape, std::less()))
                    texts[positionOf(shape, index)] = text;
            }
        });
    }
    const Tensor stored = textTensor(texts, shape);
    return stored.viewAs(stored.layout().permuted(inverseOf(metadata.order)));
}

/// Orbax makes one chunk of all that a device holds, which may be gigabytes.
bool suitsStreaming(const Metadata& metadata) {
    constexpr std::int64_t largeChunk = 16 << 20;
    constexpr std::int64_t mostSideBySide = 64; // Each has a decompressor, while a row is read.
    const Shape grid = inOrder(chunkGrid(metadata.shape, metadata.chunk), metadata.order);
    return checkedMultiply(elementCount(metadata.chunk), metadata.itemSize) > largeChunk &&
           metadata.fields.size() == 1 && metadata.fields.front().within.shape.empty() &&
           metadata.fields.front().type.type && !metadata.isVariableText && !grid.empty() &&
           elementCount(grid) <= std::min(mostSideBySide * grid.front(), limits::shards) &&
           (metadata.codecs.empty() ||
            (metadata.codecs.size() == 1 && metadata.codecs[0].kind == Codec::Kind::Zstandard));
}

Tensor streamedChunks(const std::shared_ptr<const ChunkFiles>& files, const Metadata& metadata, const Job& job) {
    const DType type = metadata.fields.front().type.decodable();
    const Shape shape = inOrder(metadata.shape, metadata.order);
    const Layout chunk = Layout::rowMajor(inOrder(metadata.chunk, metadata.order), type.size());
    const Shape grid = chunkGrid(shape, chunk.shape);
    std::vector<SavedPiece> pieces(elementCount(grid));
    for (std::int64_t number = 0; auto& [box, open] : pieces) {
        const Index place = indexAt(grid, number++);
        for (std::size_t axis = 0; axis < place.size(); ++axis) {
            box.start.push_back(place[axis] * chunk.shape[axis]);
            box.shape.push_back(std::min(chunk.shape[axis], shape[axis] - box.start[axis]));
        }
        open = [=, kept = box.shape, fill = metadata.fill, isPlain = metadata.codecs.empty()](const Job& reading) {
            const SourcePtr stored = files->find(place, reading);
            if (!stored) {
                const Tensor one =
                    Tensor::over(memorySource(fill.empty() ? std::string(type.size(), '\0') : fill), type, {});
                return one.viewAs(one.layout().expanded(kept));
            }
            const SourcePtr bytes =
                isPlain ? stored : decompressedSource(stored, Compression::Zstandard, chunk.count() * type.size());
            return Tensor::over(bytes, type, chunk.shape).viewAs({kept, chunk.strides});
        };
    }
    const Tensor stored = assembledTensor(type, shape, std::move(pieces), job);
    return stored.viewAs(stored.layout().permuted(inverseOf(metadata.order)));
}

} // namespace

std::vector<TensorEntry> tensorsOf(const Metadata& metadata, std::shared_ptr<const FileTree> store, std::string prefix,
                                   const Job& job) {
    std::optional<std::int64_t> written;
    if (needsWrittenChunks(metadata.shape, metadata.chunk))
        written = checkedMultiply(store->fileCount(prefix, job),
                                  metadata.sharding ? elementCount(metadata.sharding->chunks) : 1);
    const auto files = std::make_shared<const ChunkFiles>(metadata, std::move(store), std::move(prefix));
    if (metadata.isVariableText)
        return {TensorEntry::plain(variableText(*files, metadata, job))};
    if ((!written || metadata.hasAllChunks) && suitsStreaming(metadata))
        return {TensorEntry::plain(streamedChunks(files, metadata, job), metadata.fields.front().type.name)};

    // An array whose chunks are transposed is read as the transposed array, and viewed through strides.
    const Shape shape = inOrder(metadata.shape, metadata.order);
    const auto read = [files, codecs = metadata.codecs](const Index& place, Bytes out, const Job& reading) {
        return files->read(place, reading, [&](std::string_view stored) { decodeInto(stored, codecs, out); });
    };
    const SourcePtr source = chunkedSource(
        {shape, inOrder(metadata.chunk, metadata.order), metadata.itemSize, read, metadata.fill, written});
    return entriesOf(metadata.fields, Layout::rowMajor(shape, metadata.itemSize).permuted(inverseOf(metadata.order)),
                     source);
}

} // namespace loupe::zarr
