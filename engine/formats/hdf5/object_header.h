#pragma once

#include "engine/formats/hdf5/fields.h"

#include <vector>

namespace loupe::hdf5 {

/// The messages that describe a group, a dataset or a named type. See IV.A of the HDF5 File Format Specification.
struct ObjectHeader {
    struct Block {
        std::int64_t address;
        std::string bytes; ///< Without the checksum.
    };

    struct Message {
        enum class Kind : std::uint16_t { // NOLINT(performance-enum-size): version 1 has two bytes for it.
            Shape = 1,
            Type = 3,
            OldFillValue = 4,
            FillValue = 5,
            Link = 6,
            ExternalFiles = 7,
            Layout = 8,
            Filters = 11,
            Attribute = 12,
            Continuation = 16,
        };

        Kind kind;
        bool isShared; ///< Then its body only says where the real one is.
        std::size_t block;
        Range body; ///< Within that block.
    };

    /// Whether these bytes start one, of version 1 or 2.
    static bool startsAt(std::string_view bytes);

    /// Throws unless each block lies in the file, and each message in its block.
    ObjectHeader(const Fields& file, std::int64_t address);

    /// The first of that kind, or null.
    const Message* find(Message::Kind kind) const;
    std::string_view bodyOf(const Message& message) const;

    bool hasChecksums;
    std::vector<Block> blocks;
    std::vector<Message> messages;
};

} // namespace loupe::hdf5
