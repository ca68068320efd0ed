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

} // namespace loupe
