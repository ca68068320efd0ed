#include "engine/formats/archive/inflater.h"

#include "engine/platform/error.h"
#include "engine/platform/memory.h"

namespace loupe {

Inflater::Inflater() {
    if (inflateInit2(&m_stream, -MAX_WBITS) != Z_OK)
        throw std::bad_alloc();
}

Inflater::Inflater(const Inflater& other)
    : m_consumed(other.m_consumed), m_produced(other.m_produced), m_crc(other.m_crc) {
    if (inflateCopy(&m_stream, const_cast<z_stream*>(&other.m_stream)) != Z_OK)
        throw std::bad_alloc();
}

void Inflater::fill(const Source& compressed, Bytes out, const Job& job) {
    Scratch scratch;
    m_stream.next_out = reinterpret_cast<Bytef*>(out.data());
    m_stream.avail_out = static_cast<uInt>(out.size());
    while (m_stream.avail_out > 0) {
        const std::int64_t wanted = std::clamp<std::int64_t>(m_stream.avail_out, 1 << 10, 64 << 10);
        const Bytes input = scratch.take(std::min(wanted, compressed.size() - m_consumed));
        compressed.read(m_consumed, input, job);
        m_stream.next_in = reinterpret_cast<Bytef*>(input.data());
        m_stream.avail_in = static_cast<uInt>(input.size());
        const int status = inflate(&m_stream, Z_NO_FLUSH);
        m_consumed += std::ssize(input) - m_stream.avail_in;
        if (status != Z_OK && (status != Z_STREAM_END || m_stream.avail_out > 0))
            fail("its compressed data is damaged: {}", m_stream.msg ? m_stream.msg : translated("it ends too soon"));
    }
    m_crc = static_cast<std::uint32_t>(crc32_z(m_crc, reinterpret_cast<const Bytef*>(out.data()), out.size()));
    m_produced += std::ssize(out);
}

} // namespace loupe
