#pragma once

#include "engine/formats/chunks/stored_chunks.h"
#include "engine/reader/hdf5/fields.h"
#include "engine/tensor/layout.h"

namespace loupe::hdf5 {

/// The index of a filtered dataset whose layout is of version 5, in a file whose addresses take 8 bytes. See
/// NewLayouts.
struct ChunkIndex {
    Fields fields;
    std::int64_t layout; ///< The address of the layout message.

    /// `most` is how many chunks each axis can ever have, and -1 if there is no limit.
    ChunkPlace find(const Index& place, const Shape& most) const;
};

} // namespace loupe::hdf5
