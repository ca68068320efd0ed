#include "engine/formats/zarr/array.h"

#include "engine/formats/chunks/chunked_source.h"
#include "engine/formats/text_tensor.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/lru_cache.h"
#include "engine/platform/text.h"
#include <utility>

namespace loupe::zarr {
namespace {

Shape inOrder(const Shape& values, const std::vector<int>& order) {
    Shape ordered(order.size());
    std::ranges::transform(order, ordered.begin(), [&](int axis) { return values[axis]; });
    return ordered;
}

std::vector<int> inverseOf(const std::vector<int>& order) {
    std::vector<int> inverse(order.size());
    for (int at = 0; at < std::ssize(order); ++at)
        inverse[order[at]] = at;
    return inverse;
}

/// Finds the encoded bytes of chunks, in files of their own or in shards.
class ChunkFiles {
public:
    ChunkFiles(Metadata metadata, std::shared_ptr<const FileTree> store, std::string prefix)
        : m_metadata(std::move(metadata)), m_store(std::move(store)), m_prefix(std::move(prefix)) {}

    /// Calls `decode` with the chunk at `place`, which is given in the stored order of axes. False if there is none.
    template <typename Decode>
    bool read(const Index& place, const Job& job, const Decode& decode) const {
        Index file = inOrder(place, inverseOf(m_metadata.order));
        Index within = file;
        for (std::size_t axis = 0; m_metadata.sharding && axis < file.size(); ++axis) {
            within[axis] %= m_metadata.sharding->chunks[axis];
            file[axis] /= m_metadata.sharding->chunks[axis];
        }
        const std::string key = keyOf(file);
        try {
            const SourcePtr source = m_store->open(key);
            if (!source)
                return false;
            const std::optional<Range> range = m_metadata.sharding
                                                   ? rangeInShard(*m_metadata.sharding, key, *source, within, job)
                                                   : Range{0, source->size()};
            if (range)
                decode(source->readText(*range, job));
            return range.has_value();
        } catch (const Error& error) {
            throw error.in(phrase("its chunk {}", quote(key)));
        }
    }

private:
    std::string keyOf(const Index& file) const {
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
