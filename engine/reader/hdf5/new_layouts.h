#pragma once

#include "engine/reader/hdf5/chunk_index.h"
#include "engine/reader/hdf5/object_header.h"

#include <map>

namespace loupe::hdf5 {

/// HDF5 2 gives compressed datasets a layout of version 5, which the 1.x libraries of Linux distributions refuse.
/// It differs from version 4 only in the entries of the chunk index. So such a library is shown version 4, from which
/// it reads the type, the shape and the filters, and the chunks are looked up through a ChunkIndex.
class NewLayouts {
public:
    /// Call before the library is given the header at that address.
    void notice(const Fields& file, std::int64_t address);

    /// Changes what was read at that offset of the source, where it overlaps such a layout or its checksum.
    void disguise(std::int64_t offset, Bytes read) const;

    std::optional<ChunkIndex> indexOf(std::int64_t header) const;

private:
    void replaceVersion(const Fields& file, std::int64_t block, std::string bytes, std::size_t at);

    std::map<std::int64_t, std::byte> m_changes;
    std::map<std::int64_t, ChunkIndex> m_indices;
};

} // namespace loupe::hdf5
