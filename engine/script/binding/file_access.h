#pragma once

#include "engine/platform/job.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace loupe {

struct Collection;
enum class OpenMode : std::uint8_t;

namespace script {

/// How the names in a script lead to files. This takes them as they are; a replay does not.
class FileAccess {
public:
    FileAccess() = default;
    virtual ~FileAccess() = default;
    FileAccess(const FileAccess&) = delete;
    FileAccess& operator=(const FileAccess&) = delete;

    virtual std::filesystem::path locate(const std::string& name);
    virtual std::shared_ptr<const Collection> read(const std::string& name, OpenMode mode, const Job& job);

    /// Empty if the file is not to be written. The script then goes on as if it had been.
    virtual std::optional<std::filesystem::path> placeToWrite(const std::string& name) { return locate(name); }
};

} // namespace script
} // namespace loupe
