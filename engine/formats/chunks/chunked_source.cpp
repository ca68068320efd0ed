#include "engine/formats/chunks/chunked_source.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/lru_cache.h"
#include "engine/platform/parallel.h"
#include "engine/platform/text.h"
#include "engine/tensor/sources/computed_source.h"

#include <array>
#include <ranges>

namespace loupe {
namespace {

constexpr std::int64_t bandBudget = 32 << 20;
constexpr std::int64_t cacheBytes = 3 * bandBudget; // Two arrays are read side by side when they are compared.
constexpr std::int64_t parallelBytes = 4 << 20;     // What each of many threads may need in the cache.

/// Decodes and caches the chunks of one array, and copies boxes out of them.
class Chunks {
public:
    explicit Chunks(ChunkedArray array)
        : m_array(std::move(array)), m_layout(Layout::rowMajor(m_array.chunk, m_array.itemSize)),
          m_bytes(checkedMultiply(m_layout.count(), m_array.itemSize)),
          m_grid(chunkGrid(m_array.shape, m_array.chunk)) {}

    const ChunkedArray& array() const { return m_array; }
    const Layout& layout() const { return m_layout; }
    std::int64_t bytes() const { return m_bytes; }

    /// Copies `box` of a chunk, which lies in `part` of its bytes, to `out` with those strides.
    void copy(const Index& place, Range part, const Box& box, const Shape& strides, std::byte* out,
              const Job& job) const {
        const std::shared_ptr<const Memory> held = fetch(place, part, job);
        const std::byte* from = held->bytes().data();
        copyRows(0, box.shape, from ? from + m_layout.addressOf(box.start) - part.begin : nullptr, strides, out);
    }

private:
    using Key = std::array<std::int64_t, 4>;

    static LruCache<Key, Memory>& cache() {
        static LruCache<Key, Memory> shared(cacheBytes);
        return shared;
    }

    /// Empty for a chunk that was never written.
    std::shared_ptr<const Memory> fetch(const Index& place, Range part, const Job& job) const {
        const Key key = {m_id, positionOf(m_grid, place), part.begin, part.end};
        if (auto cached = cache().find(key))
            return cached;
        const std::scoped_lock lock(m_decoding.at(key[1] % m_decoding.size()));
        if (auto cached = cache().find(key))
            return cached;
        job.throwIfCancelled();
        auto decoded = std::make_shared<Memory>(m_bytes);
        if (!m_array.read(place, decoded->bytes(), job)) {
            *decoded = Memory();
        } else if (part.size() < m_bytes) {
            Memory kept(part.size());
            std::ranges::copy(decoded->bytes().subspan(part.begin, part.size()), kept.bytes().begin());
            *decoded = std::move(kept);
        }
        // A huge chunk counts for less than it is, or it could not stay while it is read.
        cache().insert(key, decoded, std::min<std::int64_t>(std::ssize(*decoded), bandBudget) + 256);
        return decoded;
    }

    void copyRows(std::size_t axis, const Shape& shape, const std::byte* from, const Shape& strides,
                  std::byte* to) const {
        if (axis + 1 < shape.size()) {
            for (std::int64_t step = 0; step < shape[axis]; ++step)
                copyRows(axis + 1, shape, from ? from + step * m_layout.strides[axis] : nullptr, strides,
                         to + step * strides[axis]);
            return;
        }
        const std::int64_t rowBytes = shape.back() * m_array.itemSize;
        if (from)
            std::memcpy(to, from, rowBytes);
        else if (m_array.fill.empty())
            std::memset(to, 0, rowBytes);
        else
            for (std::int64_t at = 0; at < rowBytes; at += m_array.itemSize)
                m_array.fill.copy(reinterpret_cast<char*>(to + at), m_array.itemSize);
    }

    static inline std::atomic<std::int64_t> nextId = 0;

    ChunkedArray m_array;
    Layout m_layout;
    std::int64_t m_bytes;
    Shape m_grid;
    std::int64_t m_id = nextId++;
    mutable std::array<std::mutex, 8> m_decoding; ///< So that neighbouring readers decode a chunk once.
};

/// The elements of one chunk after those of another, without what overhangs.
class ChunkOrderSource final : public ComputedSource {
public:
    explicit ChunkOrderSource(std::shared_ptr<const Chunks> chunks)
        : ComputedSource(elementCount(chunks->array().shape), chunks->array().itemSize), m_chunks(std::move(chunks)) {}

    bool sequential() const override { return m_chunks->bytes() > 4 * parallelBytes; }

private:
    void compute(std::int64_t first, Bytes out, const Job& job) const override {
        const ChunkedArray& array = m_chunks->array();
        while (!out.empty()) {
            Index place;
            Shape clipped = array.shape;
            std::int64_t position = first;
            for (std::size_t axis = 0; axis < clipped.size(); ++axis) {
                clipped[axis] = std::min(array.chunk[axis], array.shape[axis]);
                const std::int64_t slab = elementCount(clipped);
                place.push_back(position / slab);
                position %= slab;
                clipped[axis] = std::min(clipped[axis], array.shape[axis] - place[axis] * array.chunk[axis]);
            }
            const Range run{position, std::min(elementCount(clipped), position + std::ssize(out) / array.itemSize)};
            for (const Box& box : boxesOfRun(clipped, run)) {
                const Layout target = Layout::rowMajor(box.shape, array.itemSize);
                m_chunks->copy(place, {0, m_chunks->bytes()}, box, target.strides, out.data(), job);
                out = out.subspan(target.count() * array.itemSize);
            }
            first += run.size();
        }
    }

    std::shared_ptr<const Chunks> m_chunks;
};

/// Reading row by row comes back to every chunk of a band again and again. If the band does not fit in the cache, only
/// some rows of each chunk are kept, so that a chunk is decoded a few times and not once for each row.
class RowMajorSource final : public ComputedSource {
public:
    explicit RowMajorSource(const std::shared_ptr<const Chunks>& chunks)
        : ComputedSource(elementCount(chunks->array().shape), chunks->array().itemSize), m_chunks(chunks),
          m_kept(chunks->array().chunk) {
        const ChunkedArray& array = chunks->array();
        while (m_leadingAxis + 1 < m_kept.size() && m_kept[m_leadingAxis] == 1)
            ++m_leadingAxis;
        const std::int64_t rowBytes = Layout::rowMajor(array.shape, array.itemSize).strides[m_leadingAxis];
        m_bandBytes = rowBytes * std::min(array.chunk[m_leadingAxis], array.shape[m_leadingAxis]);
        if (m_bandBytes > std::max(bandBudget, chunks->bytes()))
            m_kept[m_leadingAxis] = std::max<std::int64_t>(bandBudget / rowBytes, 1);
    }

    bool sequential() const override { return m_bandBytes > parallelBytes; }
    SourcePtr reordered() const override { return std::make_shared<ChunkOrderSource>(m_chunks); }
    bool sparse() const override {
        return unwrittenElements() > limits::expandedElements ||
               unwrittenElements() / m_chunks->layout().count() > limits::unwrittenChunks;
    }

    SourcePtr storedElements(const Job& /*job*/) const override {
        failLimit(
            "{} of its elements were never written, beyond the limit of 2^32, or of 2^20 chunks; measure a slice of it",
            grouped(unwrittenElements()));
    }

private:
    /// A stretch of one axis that lies in one kept part of a chunk.
    struct Stretch {
        std::int64_t place;
        Range within;
        std::int64_t target;
    };

    std::int64_t unwrittenElements() const {
        const ChunkedArray& array = m_chunks->array();
        const std::int64_t count = elementCount(array.shape);
        const std::int64_t each = m_chunks->layout().count();
        return array.writtenChunks && *array.writtenChunks <= count / each ? count - *array.writtenChunks * each : 0;
    }

    std::vector<Stretch> stretchesOf(std::size_t axis, const Box& box) const {
        const std::int64_t length = m_chunks->array().chunk[axis];
        std::vector<Stretch> stretches;
        for (std::int64_t done = 0; done < box.shape[axis]; done += stretches.back().within.size()) {
            const std::int64_t begin = (box.start[axis] + done) % length;
            const std::int64_t end =
                std::min({(begin / m_kept[axis] + 1) * m_kept[axis], length, begin + box.shape[axis] - done});
            stretches.push_back({(box.start[axis] + done) / length, {begin, end}, done});
        }
        return stretches;
    }

    void copyBox(const Box& box, const Layout& target, std::byte* out, const Job& job) const {
        std::vector<std::vector<Stretch>> stretches;
        Shape counts;
        for (std::size_t axis = 0; axis < box.shape.size(); ++axis)
            counts.push_back(std::ssize(stretches.emplace_back(stretchesOf(axis, box))));
        parallelFor(elementCount(counts), !sequential(), [&](std::int64_t number) {
            Index place = indexAt(counts, number);
            Box within;
            std::byte* to = out;
            for (std::size_t axis = 0; axis < place.size(); ++axis) {
                const Stretch& stretch = stretches[axis][place[axis]];
                place[axis] = stretch.place;
                within.start.push_back(stretch.within.begin);
                within.shape.push_back(stretch.within.size());
                to += stretch.target * target.strides[axis];
            }
            const std::int64_t partBytes = m_kept[m_leadingAxis] * m_chunks->layout().strides[m_leadingAxis];
            const std::int64_t begin = within.start[m_leadingAxis] / m_kept[m_leadingAxis] * partBytes;
            m_chunks->copy(place, {begin, std::min(begin + partBytes, m_chunks->bytes())}, within, target.strides, to,
                           job);
        });
    }

    void compute(std::int64_t first, Bytes out, const Job& job) const override {
        const ChunkedArray& array = m_chunks->array();
        for (const Box& box : boxesOfRun(array.shape, {first, first + std::ssize(out) / array.itemSize})) {
            const Layout target = Layout::rowMajor(box.shape, array.itemSize);
            copyBox(box, target, out.data(), job);
            out = out.subspan(target.count() * array.itemSize);
        }
    }

    std::shared_ptr<const Chunks> m_chunks;
    std::size_t m_leadingAxis = 0; ///< The first on which a chunk has more than one element.
    std::int64_t m_bandBytes = 0;
    Shape m_kept; ///< The shape of the parts that chunks are cached in.
};

} // namespace

void requireChunkWithinLimit(const Shape& chunk, std::int64_t itemSize) {
    if (checkedMultiply(elementCount(chunk), itemSize) > limits::chunkBytes)
        failLimit("its chunks, of shape {}, are beyond the limit of 2 GiB", shapeText(chunk));
}

SourcePtr chunkedSource(ChunkedArray array) {
    if (checkedMultiply(elementCount(array.shape), array.itemSize) == 0)
        return memorySource({});
    if (array.chunk.size() != array.shape.size() || elementCount(array.chunk) == 0)
        fail("its chunks, of shape {}, do not fit its shape", shapeText(array.chunk));
    requireChunkWithinLimit(array.chunk, array.itemSize);
    if (array.shape.empty()) {
        array.shape = array.chunk = {1};
        array.read = [read = array.read](const Index&, Bytes out, const Job& job) { return read({}, out, job); };
    }
    if (array.fill.find_first_not_of('\0') == std::string::npos)
        array.fill.clear();
    return std::make_shared<RowMajorSource>(std::make_shared<Chunks>(std::move(array)));
}

Shape chunkGrid(const Shape& shape, const Shape& chunk) {
    Shape grid(shape.size());
    std::ranges::transform(shape, chunk, grid.begin(), divideRoundingUp);
    return grid;
}

bool needsWrittenChunks(const Shape& shape, const Shape& chunk) {
    return elementCount(shape) > limits::expandedElements ||
           elementCount(shape) / std::max<std::int64_t>(elementCount(chunk), 1) > limits::unwrittenChunks;
}

Shape slabsOf(const Shape& shape, std::int64_t itemSize, std::int64_t bytes) {
    Shape slab = shape;
    std::int64_t room = bytes / std::max<std::int64_t>(itemSize, 1);
    for (std::int64_t& length : std::views::reverse(slab)) {
        length = std::max<std::int64_t>(std::min(length, room), 1);
        room /= length;
    }
    return slab;
}

} // namespace loupe
