#pragma once

#include <filesystem>
#include <string>

namespace loupe::script {

/// The text of a script. The message of an error is only the cause.
std::string readScript(const std::filesystem::path& path);

} // namespace loupe::script
