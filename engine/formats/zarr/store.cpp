#include "engine/formats/zarr/store.h"

#include "engine/formats/archive/zip_archive.h"
#include "engine/platform/error.h"
#include "engine/platform/folder.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <algorithm>
#include <map>

namespace loupe::zarr {
namespace {

namespace fs = std::filesystem;

class FolderStore final : public Store {
public:
    explicit FolderStore(std::shared_ptr<const Folder> folder) : m_folder(std::move(folder)) {}

    SourcePtr open(const std::string& key) const override {
        const std::shared_ptr<const File> file = m_folder->open(pathFromUtf8(key));
        return file ? fileSource(file) : nullptr;
    }

    std::vector<std::string> folders(const std::string& prefix) const override {
        std::vector<std::string> names;
        for (const fs::directory_entry& entry : fs::directory_iterator(pathOf(prefix)))
            if (std::error_code ignored; entry.is_directory(ignored))
                names.push_back(toUtf8(entry.path().filename()));
        std::ranges::sort(names, naturalLess);
        return names;
    }

    std::string identity(const std::string& prefix) const override { return toUtf8(fs::canonical(pathOf(prefix))); }

    std::int64_t fileCount(const std::string& prefix, const Job& job) const override {
        return Folder(pathOf(prefix), job).fileCount();
    }

private:
    fs::path pathOf(const std::string& key) const { return m_folder->path() / pathFromUtf8(key); }

    std::shared_ptr<const Folder> m_folder;
};

class ZipStore final : public Store {
public:
    ZipStore(const ZipArchive& zip, std::string_view root, const Job& job) {
        for (const ZipArchive::Member& member : zip.members()) {
            job.throwIfCancelled();
            if (member.name.starts_with(root)) // A key that was written twice has its last value.
                m_members.insert_or_assign(member.name.substr(root.size()), zip.open(member).whole);
        }
    }

    SourcePtr open(const std::string& key) const override {
        const auto found = m_members.find(key);
        return found == m_members.end() ? nullptr : found->second;
    }

    std::vector<std::string> folders(const std::string& prefix) const override {
        std::vector<std::string> names;
        for (const auto& [key, source] : under(prefix)) {
            const std::size_t end = key.find('/', prefix.size());
            const std::string name = key.substr(prefix.size(), end - prefix.size());
            if (end != std::string::npos && (names.empty() || names.back() != name))
                names.push_back(name);
        }
        std::ranges::sort(names, naturalLess);
        return names;
    }

    std::string identity(const std::string& prefix) const override { return prefix; }

    std::int64_t fileCount(const std::string& prefix, const Job& /*job*/) const override {
        return std::ranges::distance(under(prefix));
    }

private:
    using Members = std::map<std::string, SourcePtr>;

    std::ranges::subrange<Members::const_iterator> under(const std::string& prefix) const {
        return {m_members.lower_bound(prefix), m_members.lower_bound(prefix + '\xff')};
    }

    Members m_members;
};

} // namespace

std::shared_ptr<const Store> folderStore(std::shared_ptr<const Folder> folder) {
    return std::make_shared<FolderStore>(std::move(folder));
}

std::shared_ptr<const Store> zipStore(const ZipArchive& zip, std::string_view root, const Job& job) {
    return std::make_shared<ZipStore>(zip, root, job);
}

} // namespace loupe::zarr
