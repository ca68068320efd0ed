#pragma once

#include "engine/platform/bytes.h"

namespace loupe {

/// Reverses each word of 2, 4 or 8 bytes.
void swapBytes(Bytes bytes, std::int64_t wordSize);

} // namespace loupe
