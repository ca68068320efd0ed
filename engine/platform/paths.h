#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace loupe {

std::filesystem::path pathFromUtf8(std::string_view text);
std::string toUtf8(const std::filesystem::path& path);

/// With its dot, in lower case.
std::string extensionOf(const std::filesystem::path& path);

/// The file that `model` names by the relative path `location`. Throws if that path leaves the model's folder.
/// Only the spelling is judged: links are followed wherever they lead, as the Hugging Face cache is made of them.
std::filesystem::path companionPath(const std::filesystem::path& model, std::string_view location);

/// A new name beside `target`. It is not hidden, so that a draft that a power cut leaves behind is seen.
std::filesystem::path draftPathFor(const std::filesystem::path& target);

} // namespace loupe
