#include "engine/formats/python/spelt_bytes.h"

#include "engine/tensor/sources/decoded_source.h"

#include <charconv>
#include <mutex>
#include <vector>

namespace loupe::python {
namespace {

char32_t readHex(ByteCursor& cursor, int digits) {
    const std::string text = cursor.text(digits);
    std::uint32_t value = 0;
    if (std::from_chars(text.data(), text.data() + digits, value, 16).ptr != text.data() + digits)
        fail("its pickle is damaged: a text has an escape that is none");
    return value;
}

class SpeltSource : public DecodedSource {
public:
    SpeltSource(SourcePtr text, Op spelling, std::int64_t size)
        : DecodedSource(size), m_text(std::move(text)), m_spelling(spelling) {}

    bool sequential() const override { return true; }

private:
    void decode(std::int64_t offset, Bytes out, const Job& job) const override {
        const std::scoped_lock lock(m_mutex);
        const std::size_t wanted = offset / pieceBytes;
        ByteCursor cursor(m_text, job);
        for (std::size_t piece = std::min(wanted, m_pieceStarts.size() - 1); piece <= wanted; ++piece) {
            cursor.seek(m_pieceStarts[piece]);
            const std::int64_t count = piece < wanted ? pieceBytes : std::ssize(out);
            for (std::int64_t position = 0; position < count; ++position)
                if (const char32_t character = readCharacter(cursor, m_spelling); piece == wanted)
                    out[position] = static_cast<std::byte>(character & 0xff);
            if (piece + 1 == m_pieceStarts.size())
                m_pieceStarts.push_back(cursor.position());
        }
    }

    SourcePtr m_text;
    Op m_spelling;
    mutable std::mutex m_mutex;
    mutable std::vector<std::int64_t> m_pieceStarts{0};
};

} // namespace

char32_t readCharacter(ByteCursor& cursor, Op spelling) {
    const auto lead = cursor.number<std::uint8_t>();
    if (spelling != Op::Unicode && spelling != Op::String)
        return lead < 0x80 ? lead : (lead & 0x1f) << 6 | (cursor.number<std::uint8_t>() & 0x3f);
    if (lead != '\\')
        return lead;
    switch (const auto escape = cursor.number<std::uint8_t>()) {
    case 'x': return readHex(cursor, 2);
    case 'u': return readHex(cursor, 4);
    case 'U': return readHex(cursor, 8);
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    default: return escape;
    }
}

SourcePtr bytesIn(const Value& value, std::optional<std::int64_t> size, const Job& job) {
    const Object* encoded = nameOf(value) == "_codecs.encode" ? as<Object>(value) : nullptr;
    const Text* text = as<Text>(encoded ? requireItem(encoded->arguments, 0, "data") : value);
    if (!text)
        return nullptr;
    const SourcePtr source = text->source();
    if (!encoded && !text->isEscaped())
        return subSource(source, 0, size.value_or(source->size()));
    if (!size) {
        size = 0;
        for (ByteCursor cursor(source, job); cursor.remaining() > 0; ++*size)
            readCharacter(cursor, text->madeBy);
    }
    source->requireWithin(0, *size);
    return std::make_shared<SpeltSource>(source, text->madeBy, *size);
}

} // namespace loupe::python
