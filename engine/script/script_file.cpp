#include "engine/script/script_file.h"

#include "engine/platform/error.h"
#include "engine/platform/file.h"
#include "engine/platform/text.h"

namespace loupe::script {

std::string readScript(const std::filesystem::path& path) {
    const File file(path);
    if (file.size() > 16 << 20)
        failLimit("it is larger than the limit of 16 MiB for a script");
    std::string text(file.size(), '\0');
    file.read(0, std::as_writable_bytes(std::span(text)));
    if (text.find('\0') != std::string::npos || validUtf8(text) != text)
        fail("it is not UTF-8 text; if it is a script, save it as UTF-8");
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    return text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

} // namespace loupe::script
