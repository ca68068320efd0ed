#pragma once

#include "engine/formats/byte_cursor.h"
#include "engine/platform/small_vector.h"

namespace loupe::protobuf {

/// Walks the fields of a Protocol Buffers message in a file. The libraries for that need the message in memory, and
/// would copy the weights.
class Message {
public:
    Message(ByteCursor& cursor, Range range) : m_cursor(&cursor), m_field{range.begin, range.begin}, m_end(range.end) {}

    /// Goes to the next field. False at the end.
    bool next();
    std::int64_t number() const { return m_number; }

    bool isInteger() const { return m_encoding == Encoding::Varint; }

    // The present field's value. Each throws if it is encoded as something else.
    std::int64_t integer() const;
    float real() const;
    std::string text() const;
    Range bytes() const;
    /// In a file that is cut short, it reaches as far as the file, so that the error can say where that is.
    Message message() const;

    // For a repeated field, packed or not.
    void appendTo(Integers& integers) const;
    void appendTo(std::vector<double>& floats) const;
    /// Where its numbers are, one after another.
    Range payload() const;

private:
    enum class Encoding : std::uint8_t { Varint = 0, Fixed64 = 1, Sized = 2, Fixed32 = 5 };

    void require(Encoding encoding) const;

    ByteCursor* m_cursor;
    Range m_field;
    std::int64_t m_end;
    std::int64_t m_number = 0;
    Encoding m_encoding = Encoding::Varint;
    std::uint64_t m_varint = 0;
};

std::uint64_t readVarint(ByteCursor& cursor);

/// Of a message with a key and a value, both text.
std::pair<std::string, std::string> entryOf(Message message);

} // namespace loupe::protobuf
