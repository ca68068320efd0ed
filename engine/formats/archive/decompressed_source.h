#pragma once

#include "engine/formats/archive/decompressor.h"
#include "engine/tensor/sources/source.h"

namespace loupe {

/// The `size` bytes that one stream expands to, or several in a row. Reading the last of them verifies the checksums.
SourcePtr decompressedSource(SourcePtr compressed, Compression compression, std::int64_t size);

/// The same, for a stream that does not state its size. It is read through once to find that.
SourcePtr decompressedSource(SourcePtr compressed, Compression compression, const Job& job);

/// As many of the first bytes as there are, up to `size`.
std::string decompressedHead(const SourcePtr& compressed, Compression compression, std::int64_t size, const Job& job);

} // namespace loupe
