#pragma once

#include "engine/tensor/layout.h"
#include "engine/tensor/sources/source.h"

namespace loupe {

/// An array that is stored as a grid of equal boxes, each decoded on its own.
struct ChunkedArray {
    Shape shape;
    Shape chunk;
    std::int64_t itemSize = 0;

    /// Fills `out` with the chunk at that place in the grid: row-major, and with room for what overhangs the array.
    /// False if it was never written. Called from many threads.
    std::function<bool(const Index& place, Bytes out, const Job& job)> read;

    std::string fill = {};                          ///< The element of a chunk that was never written. Empty for zeros.
    std::optional<std::int64_t> writtenChunks = {}; ///< If some may be missing.
};

/// Its elements in row-major order. Only the chunks that a read touches are decoded, and they share a bounded cache.
SourcePtr chunkedSource(ChunkedArray array);

/// How many chunks it takes to cover each axis.
Shape chunkGrid(const Shape& shape, const Shape& chunk);

/// Whether it is large enough for the limits on what was never written, so that `writtenChunks` has to be found.
bool needsWrittenChunks(const Shape& shape, const Shape& chunk);

/// Boxes of about that many bytes whose elements follow one another, for an array that has no chunks of its own.
Shape slabsOf(const Shape& shape, std::int64_t itemSize, std::int64_t bytes);

void requireChunkWithinLimit(const Shape& chunk, std::int64_t itemSize);

} // namespace loupe
