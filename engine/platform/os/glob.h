#pragma once

#include <string_view>

namespace loupe {

/// For systems without fnmatch, which it follows except that it has no classes such as [[:digit:]].
bool fitsGlob(std::string_view pattern, std::string_view text);

} // namespace loupe
