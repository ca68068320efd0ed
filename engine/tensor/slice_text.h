#pragma once

#include "engine/tensor/layout.h"

#include <string_view>

namespace loupe {

/// The view that Python's `x[text]` gives, for integers, slices and one "...". The brackets may be written too.
Layout slicedBy(const Layout& layout, std::string_view text);

} // namespace loupe
