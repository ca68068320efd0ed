#include "engine/platform/paths.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"

#include <algorithm>
#include <random>

namespace loupe {

std::filesystem::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

std::string toUtf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::string extensionOf(const std::filesystem::path& path) {
    return lowered(toUtf8(path.extension()));
}

std::filesystem::path companionPath(const std::filesystem::path& model, std::string_view location) {
    if (location.empty() || location.find('\0') != std::string_view::npos)
        fail("that is not a file name");
    const std::filesystem::path relative = pathFromUtf8(location).lexically_normal();
    if (relative.has_root_path() || *relative.begin() == "..")
        fail("its path leaves the model's folder, so it is not opened");
    return model.parent_path() / relative;
}

std::filesystem::path draftPathFor(const std::filesystem::path& target) {
    return target.parent_path() / fmt::format("tensorloupe-{:08x}.part", std::random_device()());
}

} // namespace loupe
