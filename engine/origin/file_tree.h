#pragma once

#include "engine/tensor/sources/source.h"

namespace loupe {

/// Files by their relative paths, in a folder or in an archive. A prefix is empty or ends in "/". Thread-safe.
class FileTree {
public:
    FileTree() = default;
    virtual ~FileTree() = default;
    FileTree(const FileTree&) = delete;
    FileTree& operator=(const FileTree&) = delete;

    /// Null if there is no such file.
    virtual SourcePtr open(const std::string& key) const = 0;

    /// The names of the folders directly under `prefix`, in natural order.
    virtual std::vector<std::string> folders(const std::string& prefix) const = 0;

    /// The same for two prefixes that links lead to one folder.
    virtual std::string identity(const std::string& prefix) const = 0;

    virtual std::int64_t fileCount(const std::string& prefix, const Job& job) const = 0;
};

} // namespace loupe
