#pragma once

#include "engine/formats/format.h"

namespace loupe {

/// Says what a file is that a failed download has left in place of the data. Empty if it is no such file.
std::string describePlaceholder(std::string_view head);

/// Says what a file is that no format recognises and, where that is known, what to do about it.
[[noreturn]] void refuseForeignFile(const Input& input);

} // namespace loupe
