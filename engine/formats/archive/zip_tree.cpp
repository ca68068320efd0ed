#include "engine/formats/archive/zip_tree.h"

#include "engine/formats/archive/zip_archive.h"
#include "engine/platform/text.h"

#include <algorithm>
#include <map>

namespace loupe {
namespace {

class ZipTree final : public FileTree {
public:
    ZipTree(const ZipArchive& zip, std::string_view root, const Job& job) {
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

std::shared_ptr<const FileTree> zipTree(const ZipArchive& zip, std::string_view root, const Job& job) {
    return std::make_shared<ZipTree>(zip, root, job);
}

} // namespace loupe
