#pragma once

#include "engine/origin/file_tree.h"

#include <filesystem>
#include <limits>

namespace loupe {

/// A folder on this machine as it was when it was opened, with too many files to hold an origin for each.
class Folder final : public FileTree {
public:
    Folder(std::filesystem::path path, const Job& job);

    const std::filesystem::path& path() const { return m_path; }
    std::int64_t size() const { return m_survey.bytes; }

    /// Throws FileChanged if the file was written since.
    SourcePtr open(const std::string& key) const override;
    std::vector<std::string> folders(const std::string& prefix) const override;
    std::string identity(const std::string& prefix) const override;
    std::int64_t fileCount(const std::string& prefix, const Job& job) const override;

    /// Throws FileChanged if any file has been written, added or removed. It looks at them all.
    void requireUnchanged() const;

    /// In no particular order, and without what a file manager leaves behind.
    void forEachFile(const Job& job, const std::function<void(const std::filesystem::path&)>& visit) const;

private:
    struct Survey {
        std::int64_t files = 0;
        std::int64_t bytes = 0;
        std::int64_t latestWrite = std::numeric_limits<std::int64_t>::min();
        std::uint64_t digest = 0;

        bool operator==(const Survey&) const = default;
    };

    Survey survey(const Job& job) const;
    [[noreturn]] void failChanged() const;

    std::filesystem::path m_path;
    Survey m_survey;
};

} // namespace loupe
