#include "engine/formats/archive/source_tree.h"

#include "engine/formats/archive/zip_archive.h"
#include "engine/platform/text.h"

#include <algorithm>

namespace loupe {
namespace {

class SourceTree final : public FileTree {
public:
    explicit SourceTree(SourcesByKey files) : m_members(std::move(files)) {}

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
    std::ranges::subrange<SourcesByKey::const_iterator> under(const std::string& prefix) const {
        return {m_members.lower_bound(prefix), m_members.lower_bound(prefix + '\xff')};
    }

    SourcesByKey m_members;
};

} // namespace

std::shared_ptr<const FileTree> sourceTree(SourcesByKey files) {
    return std::make_shared<SourceTree>(std::move(files));
}

std::shared_ptr<const FileTree> zipTree(const ZipArchive& zip, std::string_view root, const Job& job) {
    SourcesByKey files;
    for (const ZipArchive::Member& member : zip.members()) {
        job.throwIfCancelled();
        if (member.name.starts_with(root)) // A key that was written twice has its last value.
            files.insert_or_assign(member.name.substr(root.size()), zip.open(member).whole);
    }
    return sourceTree(std::move(files));
}

} // namespace loupe
