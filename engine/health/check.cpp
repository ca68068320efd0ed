#include "engine/health/check.h"

#include "engine/formats/model_folder.h"
#include "engine/formats/registry.h"
#include "engine/health/scan.h"
#include "engine/health/siblings.h"
#include "engine/health/storage_survey.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/tensor/sharing/sharing.h"

#include <set>

namespace loupe {
namespace {

class Checker {
public:
    Checker(const std::filesystem::path& folder, const Job& job)
        : m_folder(absolute(folder).lexically_normal()), m_job(job) {}

    void add(const Collection& file) {
        std::vector<const TensorEntry*> entries;
        entries.reserve(file.tensors.size());
        for (const TensorEntry& entry : file.tensors)
            entries.push_back(&entry);
        std::vector<std::vector<Finding>> findings(entries.size());
        std::vector<double> scales(entries.size());
        std::vector<const Tensor*> decoded(entries.size());
        scan(file, entries, {.examines = true}, m_job, [&](std::size_t number, const Measurement& measurement) {
            findings[number] = measurement.findings;
            scales[number] = measurement.scale;
            const std::optional<Tensor>& values = entries[number]->values;
            decoded[number] = values && measurement.unsupported.empty() ? &*values : nullptr;
        });
        for (auto& [number, finding] : findingsAmongSiblings(file, scales, m_job))
            findings[number].push_back(std::move(finding));
        file.requireUnchanged();

        const std::filesystem::path path = pathFromUtf8(file.key.location);
        const StorageSurvey storages = surveyStorages(file, m_job);
        const std::vector<std::size_t> first = firstIdentical(decoded);
        for (std::size_t number = 0; number < entries.size(); ++number) {
            const TensorEntry& entry = *entries[number];
            addSharing(findings[number], storages.entries[number]);
            for (Finding& finding : findings[number])
                report.entries.push_back(
                    {std::move(finding),
                     relativePath(entry.origin && !file.chunks ? pathFromUtf8(entry.origin->location()) : path),
                     entry.name});
            if (decoded[number] && first[number] == number)
                report.valuesRead +=
                    std::min(decoded[number]->count(), std::numeric_limits<std::int64_t>::max() - report.valuesRead);
        }
        for (const auto& [text, hidesValues] : file.caveats)
            addOfFile({hidesValues ? FindingKind::Unread : FindingKind::Caveat, text}, path);
        if (file.strayBytes > 0)
            addOfFile({FindingKind::UnusedBytes,
                       phrase("{} between or after its tensors belong to none", byteSize(file.strayBytes))},
                      path);
        for (const auto& part : file.origins)
            report.files += m_read.insert(identityOf(pathFromUtf8(part->location()))).second;
    }

    /// Passes over a shard that was read with its index.
    void addFromFolder(const std::filesystem::path& path) {
        if (m_read.contains(identityOf(path)))
            return;
        std::optional<Collection> file;
        try {
            file = openTensorFile(path, m_job);
        } catch (const Error& error) {
            const std::string place = printable(toUtf8(path)) + ": ";
            const std::string message = error.what();
            return addOfFile({FindingKind::Unread, message.substr(message.starts_with(place) ? place.size() : 0)},
                             path);
        }
        add(*file);
    }

    CheckReport report;

private:
    static std::filesystem::path identityOf(const std::filesystem::path& path) {
        return absolute(path).lexically_normal();
    }

    static void addSharing(std::vector<Finding>& findings, const StorageSurvey::Entry& info) {
        if (info.findings.has(FindingKind::UnusedBytes))
            findings.push_back({FindingKind::UnusedBytes,
                                phrase("{} of its storage are used by no tensor", byteSize(info.unusedBytes))});
        if (info.findings.has(FindingKind::Tied))
            findings.push_back({FindingKind::Tied, translated("another tensor has the same elements")});
        if (info.findings.has(FindingKind::Overlap))
            findings.push_back({FindingKind::Overlap, translated("another tensor has some of its elements")});
    }

    std::string relativePath(const std::filesystem::path& path) const {
        return toUtf8(identityOf(path).lexically_proximate(m_folder).generic_u8string());
    }

    void addOfFile(Finding finding, const std::filesystem::path& path) {
        report.entries.push_back({std::move(finding), relativePath(path)});
    }

    std::filesystem::path m_folder;
    const Job& m_job;
    std::set<std::filesystem::path> m_read;
};

} // namespace

CheckReport check(const std::filesystem::path& path, const Job& job) {
    std::error_code ignored;
    const bool isFolder = is_directory(path, ignored);
    const std::optional<Collection> file = isFolder ? std::nullopt : std::optional(openTensorFile(path, job));
    try {
        Checker checker(isFolder ? path : absolute(path).parent_path(), job);
        if (file)
            checker.add(*file);
        else
            for (const std::filesystem::path& each : tensorFilesUnder(path, job))
                checker.addFromFolder(each);
        return std::move(checker.report);
    } catch (const Error& error) {
        throw error.in(printable(toUtf8(path)));
    }
}

} // namespace loupe
