#pragma once

#include <filesystem>
#include <string>

namespace loupe::script {

/// The text of a script or a lesson. The message of an error starts with the path.
std::string readText(const std::filesystem::path& path);

} // namespace loupe::script
