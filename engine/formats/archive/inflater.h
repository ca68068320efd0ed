#pragma once

#include "engine/tensor/sources/source.h"

#include <zlib.h>

namespace loupe {

/// A place in a raw DEFLATE stream from which inflating can go on.
class Inflater {
public:
    static constexpr std::int64_t bestRatio = 1032; ///< Two bits for 258 bytes.

    Inflater();
    Inflater(const Inflater& other);
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&m_stream); }

    std::int64_t produced() const { return m_produced; }
    std::uint32_t crc() const { return m_crc; }

    /// Throws unless the stream has that many more bytes.
    void fill(const Source& compressed, Bytes out, const Job& job);

private:
    z_stream m_stream{};
    std::int64_t m_consumed = 0;
    std::int64_t m_produced = 0;
    std::uint32_t m_crc = 0;
};

} // namespace loupe
