#pragma once

#include "engine/platform/bytes.h"

#include <memory>
#include <optional>
#include <string_view>

namespace loupe {

enum class Compression : std::uint8_t { Zlib, Gzip, Bzip2, Lzma, Lz4, Zstandard };

/// By the first bytes of a stream. Empty too if this build lacks the library.
std::optional<Compression> compressionOf(std::string_view head);

/// One library's state in one stream.
class Decompressor {
public:
    static std::unique_ptr<Decompressor> of(Compression compression);

    Decompressor() = default;
    virtual ~Decompressor() = default;
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;

    /// Takes from the front of `in` and fills the front of `out`, each of under 4 GB, and leaves the rest of both.
    /// True at the end of the stream, whose checksum has then been verified.
    virtual bool step(ByteView& in, Bytes& out) = 0;
};

} // namespace loupe
