#include "engine/tensor/sources/decoded_source.h"

#include "engine/platform/lru_cache.h"
#include "engine/platform/memory.h"

namespace loupe {
namespace {

using PieceKey = std::pair<std::uint64_t, std::int64_t>;

constexpr std::int64_t cacheBytes = 64 << 20;
constexpr std::int64_t bookkeepingBytes = 256; // Counted, so that tiny pieces do not pile up without bound.

LruCache<PieceKey, Memory>& pieceCache() {
    static LruCache<PieceKey, Memory> cache(cacheBytes);
    return cache;
}

std::atomic<std::uint64_t> nextSourceId = 0;

} // namespace

DecodedSource::DecodedSource(std::int64_t size, std::int64_t piece)
    : Source(size), m_id(nextSourceId++), m_piece(piece) {}

void DecodedSource::readWithin(std::int64_t offset, Bytes out, const Job& job) const {
    while (!out.empty()) {
        const std::int64_t start = offset - offset % m_piece;
        std::shared_ptr<const Memory> piece = pieceCache().find({m_id, start});
        if (!piece) {
            auto decoded = std::make_shared<Memory>(std::min(m_piece, size() - start));
            decode(start, decoded->bytes(), job);
            piece = std::move(decoded);
            pieceCache().insert({m_id, start}, piece, std::ssize(piece->bytes()) + bookkeepingBytes);
        }
        const ByteView rest = piece->bytes().subspan(offset - start);
        const std::size_t count = std::min(rest.size(), out.size());
        std::memcpy(out.data(), rest.data(), count);
        out = out.subspan(count);
        offset += static_cast<std::int64_t>(count);
    }
}

} // namespace loupe
