#pragma once

#include "engine/tensor/source.h"

#include <filesystem>

namespace loupe {
class ZipArchive;
}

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

    struct Usage {
        std::int64_t files = 0;
        std::int64_t bytes = 0; ///< Beyond those of the file that was opened.
    };

    /// Of all the files under `prefix`. It stops counting after `mostFiles`.
    virtual Usage usage(const std::string& prefix, std::int64_t mostFiles, const Job& job) const = 0;
};

std::shared_ptr<const Store> folderStore(std::filesystem::path folder);

/// Of the members under `root`.
std::shared_ptr<const Store> zipStore(const ZipArchive& zip, std::string_view root, const Job& job);

} // namespace loupe::zarr
