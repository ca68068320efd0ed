#include "engine/origin/folder.h"

#include "engine/origin/origin.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

namespace loupe {

Folder::Folder(std::filesystem::path path, const Job& job) : m_path(std::move(path)), m_survey(survey(job)) {}

void Folder::forEachFile(const Job& job, const std::function<void(const std::filesystem::path&)>& visit) const {
    namespace fs = std::filesystem;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(m_path, fs::directory_options::skip_permission_denied)) {
        job.throwIfCancelled();
        if (std::error_code ignored; entry.is_regular_file(ignored) && entry.path().filename() != ".DS_Store")
            visit(entry.path());
    }
}

Folder::Survey Folder::survey(const Job& job) const {
    Survey found;
    forEachFile(job, [&](const std::filesystem::path& file) {
        const os::FileStamp stamp = os::stampOf(file);
        ++found.files;
        found.bytes += stamp.size;
        found.latestWrite = std::max(found.latestWrite, stamp.modifiedNanoseconds);
        found.digest += std::hash<std::string>()(
            fmt::format("{} {} {} {}", toUtf8(file), stamp.size, stamp.modifiedNanoseconds, stamp.identity));
    });
    return found;
}

SourcePtr Folder::open(const std::string& key) const {
    const std::filesystem::path path = m_path / pathFromUtf8(key);
    std::error_code problem;
    if (std::filesystem::status(path, problem).type() == std::filesystem::file_type::not_found) {
        if (!std::filesystem::exists(m_path, problem))
            failChanged();
        return nullptr;
    }
    OriginPtr file = localOrigin(path);
    if (file->stamp().modifiedNanoseconds > m_survey.latestWrite)
        requireUnchanged(); // It passes for a file behind a link to a folder, which the survey does not follow.
    return file;
}

std::vector<std::string> Folder::folders(const std::string& prefix) const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(m_path / pathFromUtf8(prefix)))
        if (std::error_code ignored; entry.is_directory(ignored))
            names.push_back(toUtf8(entry.path().filename()));
    std::ranges::sort(names, naturalLess);
    return names;
}

std::string Folder::identity(const std::string& prefix) const {
    return toUtf8(canonical(m_path / pathFromUtf8(prefix)));
}

std::int64_t Folder::fileCount(const std::string& prefix, const Job& job) const {
    return Folder(m_path / pathFromUtf8(prefix), job).m_survey.files;
}

void Folder::requireUnchanged() const {
    std::optional<Survey> now;
    try {
        now = survey(Job());
    } catch (const std::runtime_error&) {
        failChanged();
    }
    if (now != m_survey)
        failChanged();
}

void Folder::failChanged() const {
    throw Error(Error::Kind::FileChanged,
                phrase("{} was changed, moved or removed while it was open", quote(toUtf8(m_path.filename()))));
}

} // namespace loupe
