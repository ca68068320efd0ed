#include "engine/formats/protobuf.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

namespace loupe::protobuf {

std::uint64_t readVarint(ByteCursor& cursor) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const auto byte = cursor.number<std::uint8_t>();
        value |= std::uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80)
            return value;
    }
    fail("it is damaged: the number before byte {} is too long", grouped(cursor.position()));
}

bool Message::next() {
    payload();
    if (m_field.end == m_end)
        return false;
    const std::int64_t start = m_field.end;
    m_cursor->seek(start);
    const std::uint64_t key = readVarint(*m_cursor);
    m_number = static_cast<std::int64_t>(key >> 3);
    m_encoding = static_cast<Encoding>(key & 7);
    std::int64_t begin = m_cursor->position();
    std::uint64_t size = m_encoding == Encoding::Fixed64 ? 8 : 4;
    if (m_encoding == Encoding::Varint) {
        m_varint = readVarint(*m_cursor);
        size = m_cursor->position() - begin;
    } else if (m_encoding == Encoding::Sized) {
        size = readVarint(*m_cursor);
        begin = m_cursor->position();
    }
    const bool isKnown = m_encoding <= Encoding::Sized || m_encoding == Encoding::Fixed32;
    // What reaches beyond the end of the file is reported when it is read, as the file being cut short.
    const std::int64_t room = m_end == m_cursor->source()->size() ? largestSize : m_end - begin;
    if (m_number == 0 || !isKnown || room < 0 || size > static_cast<std::uint64_t>(room))
        fail("it is damaged: there is no valid field at byte {}", grouped(start));
    m_field = {begin, begin + static_cast<std::int64_t>(size)};
    return true;
}

void Message::require(Encoding encoding) const {
    if (m_encoding != encoding)
        fail("it is damaged: the field at byte {} has the wrong encoding", grouped(m_field.begin));
}

Range Message::payload() const {
    m_cursor->source()->requireWithin(m_field.begin, m_field.size());
    return m_field;
}

std::int64_t Message::integer() const {
    require(Encoding::Varint);
    return static_cast<std::int64_t>(m_varint);
}

float Message::real() const {
    require(Encoding::Fixed32);
    m_cursor->seek(m_field.begin);
    return m_cursor->number<float>();
}

Range Message::bytes() const {
    require(Encoding::Sized);
    return payload();
}

std::string Message::text() const {
    limits::requireHeaderBytes(bytes().size());
    m_cursor->seek(m_field.begin);
    return validUtf8(m_cursor->text(m_field.size()));
}

Message Message::message() const {
    require(Encoding::Sized);
    return {*m_cursor, {m_field.begin, std::min(m_field.end, m_end)}};
}

void Message::appendTo(Integers& integers) const {
    limits::requireHeaderBytes(sizeof(std::int64_t) * (integers.size() + payload().size()));
    for (m_cursor->seek(m_field.begin); m_cursor->position() < m_field.end;)
        integers.push_back(static_cast<std::int64_t>(readVarint(*m_cursor)));
}

void Message::appendTo(std::vector<double>& floats) const {
    limits::requireHeaderBytes(sizeof(double) * floats.size() + 2 * payload().size());
    for (m_cursor->seek(m_field.begin); m_cursor->position() < m_field.end;)
        floats.push_back(m_cursor->number<float>());
}

std::pair<std::string, std::string> entryOf(Message message) {
    std::pair<std::string, std::string> entry;
    while (message.next())
        if (message.number() <= 2)
            (message.number() == 1 ? entry.first : entry.second) = message.text();
    return entry;
}

} // namespace loupe::protobuf
