#pragma once

#include "engine/platform/file.h"

namespace loupe {

/// Opens a file of data that `model` names by a relative path. Errors name it, and say if it is only a placeholder.
std::shared_ptr<const File> openCompanion(const std::filesystem::path& model, std::string_view location);

} // namespace loupe
