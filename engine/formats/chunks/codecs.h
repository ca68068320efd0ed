#pragma once

#include "engine/platform/bytes.h"

#include <string>
#include <vector>

namespace loupe {

/// One step in the encoding of a chunk.
struct Codec {
    enum class Kind : std::uint8_t { Deflate, Zstandard, Blosc, Lzf, Shuffle, Crc32c, Fletcher32 };

    Kind kind;
    std::int64_t itemSize = 1; ///< For Shuffle.
};

/// Throws if this build lacks the library for it.
void requireAvailable(Codec::Kind kind);

/// Undoes `codecs`, the last first. Throws if the result is much larger than `mostBytes`.
std::string decoded(std::string_view stored, std::span<const Codec> codecs, std::int64_t mostBytes);

/// Likewise, and throws unless the result just fills `out`.
void decodeInto(std::string_view stored, std::span<const Codec> codecs, Bytes out);

} // namespace loupe
