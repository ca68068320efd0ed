#pragma once

#include "engine/formats/hdf5/new_layouts.h"

#include <set>

namespace loupe::hdf5 {

/// Sees each structure before the library does, and refuses damage on which that would overrun or never end.
/// The structures of the format's first version have no checksums, and most programs still write those.
class Screen {
public:
    /// Which of the library's structures it asks for.
    enum class Request : std::uint8_t { Header, Names, Tree, Values, Other };

    /// Reads for the library. `address` counts from the start of the source, and those in the file from `base`.
    void read(const Source& source, std::int64_t base, Request request, std::uint64_t address, Bytes out);

    const NewLayouts& newLayouts() const { return m_newLayouts; }

    /// While it is set, values are read only in pieces of that size. Asked for the size of a chunk without filters,
    /// the library gives what it should be; asked for the chunk, it copies as much as the index says.
    std::optional<std::int64_t> chunkBytes;

private:
    void passHeader(const Fields& file, std::int64_t address, std::string_view read);
    void passNames(const Fields& file, std::string_view read);

    std::optional<Fields> m_file;
    NewLayouts m_newLayouts;
    std::set<std::int64_t> m_sequels;      ///< Where the library will read the rest of the last header.
    std::set<std::int64_t> m_unendedNames; ///< The last bytes of heaps, where they are not zero.
};

} // namespace loupe::hdf5
