#pragma once

#include "engine/tensor/layout.h"
#include "engine/tensor/storage.h"

namespace loupe {

/// Copies the elements of `layout` to `out` in row-major order. Whatever the strides,
/// the storage is read from low addresses to high, in as few reads as is worth while.
void gather(const StorageReader& storage, const Layout& layout, std::int64_t itemSize, Bytes out);

} // namespace loupe
