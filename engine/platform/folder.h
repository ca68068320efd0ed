#pragma once

#include "engine/platform/file.h"
#include "engine/platform/job.h"

#include <optional>

namespace loupe {

/// A tree of files as it was when it was opened, too many to hold a File for each. Thread-safe.
class Folder {
public:
    Folder(std::filesystem::path path, const Job& job);

    const std::filesystem::path& path() const { return m_path; }
    std::int64_t fileCount() const { return m_survey.files; }
    std::int64_t size() const { return m_survey.bytes; }

    /// Null if there is no such file. Throws FileChanged if it was written since.
    std::shared_ptr<const File> open(const std::filesystem::path& relative) const;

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
