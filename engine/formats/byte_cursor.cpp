#include "engine/formats/byte_cursor.h"

#include "engine/platform/limits.h"

namespace loupe {

void ByteCursor::read(Bytes out) {
    const Range wanted{m_position, m_position + std::ssize(out)};
    if (out.size() > m_buffer.size() || wanted.size() > remaining()) {
        m_source->read(m_position, out, *m_job);
    } else {
        if (!m_buffered.contains(wanted)) {
            m_job->throwIfCancelled();
            const std::int64_t size = std::min<std::int64_t>(std::ssize(m_buffer), remaining());
            m_source->read(m_position, std::span(m_buffer).first(size), *m_job);
            m_buffered = {m_position, m_position + size};
        }
        std::ranges::copy(std::span(m_buffer).subspan(m_position - m_buffered.begin, out.size()), out.begin());
    }
    m_position = wanted.end;
}

std::string ByteCursor::text(std::int64_t size) {
    m_source->requireWithin(m_position, size);
    std::string result(size, '\0');
    read(std::as_writable_bytes(std::span(result)));
    return result;
}

std::string ByteCursor::line() {
    std::string result;
    for (char c = number<char>(); c != '\n'; c = number<char>()) {
        result += c;
        limits::requireHeaderBytes(result.size());
    }
    return result;
}

SourcePtr ByteCursor::skip(std::int64_t size) {
    SourcePtr skipped = subSource(m_source, m_position, size);
    m_position += size;
    return skipped;
}

} // namespace loupe
