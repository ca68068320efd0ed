#pragma once

#include "engine/formats/hdf5/fields.h"
#include "engine/tensor/layout.h"

namespace loupe::hdf5 {

struct StoredChunk {
    Range bytes;           ///< In the source.
    std::uint32_t skipped; ///< A bit for each filter that was not applied.
};

/// The index of a filtered dataset whose layout is of version 5, in a file whose addresses take 8 bytes. See
/// NewLayouts.
struct ChunkIndex {
    Fields fields;
    std::int64_t layout; ///< The address of the layout message.

    /// `most` is how many chunks each axis can ever have, and -1 if there is no limit. Empty if it was never written.
    std::optional<StoredChunk> find(const Index& place, const Shape& most) const;
};

} // namespace loupe::hdf5
