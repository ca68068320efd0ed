#pragma once

#include "engine/tensor/sources/source.h"

namespace loupe::hdf5 {

/// Reads the numbers of a file by their addresses.
struct Fields {
    /// The superblock, which says how wide addresses and lengths are, lies at `base`.
    Fields(const Source& file, std::int64_t superblock);

    std::int64_t number(std::int64_t address, std::int64_t bytes = 8) const;
    std::string text(std::int64_t address, std::int64_t bytes) const;

    const Source* source;
    std::int64_t base; ///< What addresses count from.
    std::int64_t addressBytes;
    std::int64_t lengthBytes;
};

/// Reads the fields of one structure in order. Whatever goes wrong, it throws that the structure is damaged.
class Record {
public:
    /// `name` is translatable, as in "its type".
    Record(std::string_view bytes, std::string_view name) : m_rest(bytes), m_name(name) {}

    void require(bool holds) const;

    std::int64_t remaining() const { return std::ssize(m_rest); }
    std::string_view take(std::int64_t bytes);

    /// Negative if it does not fit in 63 bits.
    std::int64_t number(std::int64_t bytes);

private:
    std::string_view m_rest;
    std::string_view m_name;
};

} // namespace loupe::hdf5
