#pragma once

#include "engine/tensor/source.h"

namespace loupe {
class Folder;
class ZipArchive;
} // namespace loupe

namespace loupe::zarr {

/// Where the files of a Zarr hierarchy lie. A prefix is empty or ends in "/". Thread-safe.
class Store {
public:
    Store() = default;
    virtual ~Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;

    /// Null if there is no such file.
    virtual SourcePtr open(const std::string& key) const = 0;

    /// The names of the folders directly under `prefix`, in natural order.
    virtual std::vector<std::string> folders(const std::string& prefix) const = 0;

    /// The same for two prefixes that links lead to one folder.
    virtual std::string identity(const std::string& prefix) const = 0;

    virtual std::int64_t fileCount(const std::string& prefix, const Job& job) const = 0;
};

std::shared_ptr<const Store> folderStore(std::shared_ptr<const Folder> folder);

/// Of the members under `root`.
std::shared_ptr<const Store> zipStore(const ZipArchive& zip, std::string_view root, const Job& job);

} // namespace loupe::zarr
