#include "engine/formats/archive/tar_archive.h"

#include "engine/formats/byte_cursor.h"
#include "engine/platform/checked.h"

#include <charconv>

namespace loupe {
namespace {

constexpr std::int64_t blockBytes = 512;

std::int64_t sizeIn(std::string_view header) {
    const std::string_view field = header.substr(124, 12);
    std::uint64_t size = 0;
    if (std::from_chars(field.data(), field.data() + field.size(), size, 8).ec != std::errc())
        fail("a header of its tar archive is damaged");
    return checkedSize(size);
}

} // namespace

bool looksLikeTar(std::string_view head) {
    return head.size() > 262 && head.substr(257, 5) == "ustar";
}

std::map<std::string, SourcePtr> readTarMembers(const SourcePtr& source, const Job& job) {
    std::map<std::string, SourcePtr> members;
    ByteCursor cursor(source, job);
    while (cursor.remaining() > 0) {
        const std::string header = cursor.text(blockBytes);
        if (header[0] == '\0')
            break;
        const SourcePtr contents = cursor.skip(sizeIn(header));
        if (const char kind = header[156]; kind == '0' || kind == '\0')
            members[header.substr(0, std::min<std::size_t>(header.find('\0'), 100))] = contents;
        cursor.seek(divideRoundingUp(cursor.position(), blockBytes) * blockBytes);
    }
    return members;
}

} // namespace loupe
