#pragma once

#include "engine/tensor/sources/source.h"

#include <array>

namespace loupe {

/// Reads a source from front to back in small steps, through a buffer. Every read is checked against its end.
class ByteCursor {
public:
    ByteCursor(SourcePtr source, const Job& job) : m_source(std::move(source)), m_job(&job) {}

    const SourcePtr& source() const { return m_source; }
    std::int64_t position() const { return m_position; }
    std::int64_t remaining() const { return m_source->size() - m_position; }
    void seek(std::int64_t position) { m_position = position; }

    void read(Bytes out);
    std::string text(std::int64_t size);

    /// Up to the next line feed, which is dropped.
    std::string line();

    /// Passes over `size` bytes, and returns them unread.
    SourcePtr skip(std::int64_t size);

    /// A little-endian number.
    template <typename T>
    T number() {
        T value{};
        if (m_buffered.contains({m_position, m_position + static_cast<std::int64_t>(sizeof value)})) {
            value = load<T>(&m_buffer[m_position - m_buffered.begin]);
            m_position += sizeof value;
        } else {
            read(std::as_writable_bytes(std::span(&value, 1)));
        }
        return value;
    }

private:
    SourcePtr m_source;
    const Job* m_job;
    std::int64_t m_position = 0;
    Range m_buffered;
    std::array<std::byte, 4096> m_buffer{};
};

} // namespace loupe
