#pragma once

#include "engine/tensor/layout.h"
#include "engine/tensor/source.h"

namespace loupe::hdf5 {

/// Reads the numbers in a file whose addresses and lengths take 8 bytes.
struct Fields {
    const Source* source;
    std::int64_t base; ///< What addresses count from.

    std::int64_t number(std::int64_t address, std::int64_t bytes = 8) const;
    std::string text(std::int64_t address, std::int64_t bytes) const;
};

struct StoredChunk {
    Range bytes;           ///< In the source.
    std::uint32_t skipped; ///< A bit for each filter that was not applied.
};

/// The index of a filtered dataset whose layout is of version 5. See NewLayouts.
struct ChunkIndex {
    Fields fields;
    std::int64_t layout; ///< The address of the layout message.

    /// `most` is how many chunks each axis can ever have, and -1 if there is no limit. Empty if it was never written.
    std::optional<StoredChunk> find(const Index& place, const Shape& most) const;
};

} // namespace loupe::hdf5
