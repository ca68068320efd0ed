#include "engine/formats/archive/zip_sequence.h"

#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <optional>

// The records are those of sections 4.3.14 to 4.3.16 of PKWARE's APPNOTE.
namespace loupe {
namespace {

constexpr std::int64_t endRecordBytes = 22;
constexpr std::int64_t longestComment = 0xffff;
constexpr std::int64_t locatorBytes = 20;
constexpr std::int64_t end64RecordBytes = 56;

bool startsArchive(const Source& source, std::int64_t at, const Job& job) {
    return at + 4 <= source.size() && source.readText({at, at + 4}, job) == "PK\3\4";
}

/// The directory ends where the end records begin, and they say how far into the archive that is.
std::optional<Range> archiveEndedBy(const Source& source, std::int64_t at, const Job& job) {
    const std::string record = source.readText({at, at + endRecordBytes}, job);
    const std::int64_t end = std::min(at + endRecordBytes + load<std::uint16_t>(&record[20]), source.size());
    std::uint64_t directoryEnd = std::uint64_t{load<std::uint32_t>(&record[12])} + load<std::uint32_t>(&record[16]);
    if (const std::int64_t wideAt = at - locatorBytes - end64RecordBytes; wideAt >= 0) {
        if (const std::string wide = source.readText({wideAt, at}, job); wide.starts_with("PK\6\6")) {
            directoryEnd = load<std::uint64_t>(&wide[40]) + load<std::uint64_t>(&wide[48]);
            at = wideAt;
        }
    }
    if (directoryEnd > static_cast<std::uint64_t>(at))
        return std::nullopt;
    const std::int64_t begin = at - static_cast<std::int64_t>(directoryEnd);
    return startsArchive(source, begin, job) ? std::optional(Range{begin, end}) : std::nullopt;
}

std::optional<Range> lastArchiveBefore(const Source& source, std::int64_t end, const Job& job) {
    for (const std::int64_t reach : {endRecordBytes, endRecordBytes + longestComment}) {
        const Range tail{std::max<std::int64_t>(end - reach, 0), end};
        if (tail.size() < endRecordBytes)
            break;
        const std::size_t found = source.readText(tail, job).rfind("PK\5\6", tail.size() - endRecordBytes);
        if (found != std::string::npos)
            return archiveEndedBy(source, tail.begin + static_cast<std::int64_t>(found), job);
    }
    return std::nullopt;
}

} // namespace

std::vector<Range> archivesIn(const Source& source, const Job& job) {
    std::vector<Range> archives;
    for (std::int64_t end = startsArchive(source, 0, job) ? source.size() : 0; end > 0; end = archives.back().begin) {
        job.throwIfCancelled();
        limits::requireTensorCount(std::ssize(archives));
        const std::optional<Range> archive = lastArchiveBefore(source, end, job);
        if (!archive && archives.empty())
            break;
        if (!archive || (archive->end != end && !archives.empty()))
            fail("it is cut short or damaged: the ZIP archive before byte {} has no directory", grouped(end));
        archives.push_back(*archive);
    }
    std::ranges::reverse(archives);
    return archives;
}

} // namespace loupe
