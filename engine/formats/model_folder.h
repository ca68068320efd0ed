#pragma once

#include <filesystem>

namespace loupe {

/// The file that holds, or indexes, the weights in a model's folder. Throws if there is none, or no clear choice.
std::filesystem::path findModelIn(const std::filesystem::path& folder);

} // namespace loupe
