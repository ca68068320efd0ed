#pragma once

#include "engine/tensor/sources/source.h"

#include <optional>
#include <vector>

namespace loupe {

/// The directory of a ZIP archive, read by libzip. Members are handed out as sources that outlive it.
class ZipArchive {
public:
    struct Member {
        std::string name;
        std::uint64_t number;
    };

    ZipArchive(SourcePtr source, const Job& job);
    ~ZipArchive();
    ZipArchive(const ZipArchive&) = delete;
    ZipArchive& operator=(const ZipArchive&) = delete;

    /// The files, without folders and without the shadow files that macOS adds.
    const std::vector<Member>& members() const { return m_members; }

    struct Contents {
        SourcePtr whole;
        SourcePtr head; ///< The same bytes, but only the first few thousand, and cheap to read even if compressed.
    };

    /// Its checksum is verified once all of it has been read.
    Contents open(const Member& member) const;

private:
    class Library;

    std::unique_ptr<Library> m_library;
    std::vector<Member> m_members;
};

} // namespace loupe
