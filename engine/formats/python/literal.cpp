#include "engine/formats/python/literal.h"

#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <charconv>

namespace loupe::python {
namespace {

class LiteralParser {
public:
    LiteralParser(std::string_view text, Heap& heap) : m_rest(text), m_heap(&heap) {}

    Value value(int depth) {
        if (accept("{"))
            return dict(depth + 1);
        if (accept("("))
            return sequence(")", depth + 1);
        if (accept("["))
            return sequence("]", depth + 1);
        if (accept("True"))
            return true;
        if (accept("False"))
            return false;
        if (accept("None"))
            return {};
        if (accept("'") || accept("u'") || accept("b'"))
            return string('\'');
        if (accept("\"") || accept("u\"") || accept("b\""))
            return string('"');
        const auto integer = number<std::int64_t>(m_rest.size(), 10);
        accept("L"); // Python 2
        return integer;
    }

private:
    [[noreturn]] void failSyntax() const {
        if (m_rest.empty())
            fail("its header is damaged at its end");
        fail("its header is damaged at {}", quote(m_rest.substr(0, 20)));
    }

    bool accept(std::string_view token) {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(" \t\r\n"), m_rest.size()));
        const bool found = m_rest.starts_with(token);
        if (found)
            m_rest.remove_prefix(token.size());
        return found;
    }

    template <typename ReadItem>
    void items(std::string_view close, int depth, const ReadItem& readItem) {
        limits::requireNesting(depth);
        while (!accept(close)) {
            readItem();
            if (accept(close))
                return;
            if (!accept(","))
                failSyntax();
        }
    }

    Value sequence(std::string_view close, int depth) {
        Sequence* result = m_heap->make(Sequence());
        items(close, depth, [&] { result->items.push_back(value(depth)); });
        return result;
    }

    Value dict(int depth) {
        Object* result = m_heap->make(Object());
        items("}", depth, [&] {
            const Value key = value(depth);
            if (!accept(":"))
                failSyntax();
            result->entries.emplace_back(key, value(depth));
        });
        return result;
    }

    template <typename T>
    T number(std::size_t mostDigits, int base) {
        T result = 0;
        const char* first = m_rest.data();
        const auto [end, error] = std::from_chars(first, first + std::min(mostDigits, m_rest.size()), result, base);
        if (error != std::errc())
            failSyntax();
        m_rest.remove_prefix(end - first);
        return result;
    }

    char take() {
        if (m_rest.empty())
            failSyntax();
        const char c = m_rest.front();
        m_rest.remove_prefix(1);
        return c;
    }

    Value string(char mark) {
        std::string text;
        for (char c = take(); c != mark; c = take()) {
            if (c != '\\') {
                text += c;
                continue;
            }
            switch (const char escaped = take()) {
            case 'n': text += '\n'; break;
            case 'r': text += '\r'; break;
            case 't': text += '\t'; break;
            case 'x': appendUtf8(text, number<std::uint32_t>(2, 16)); break;
            case 'u': appendUtf8(text, number<std::uint32_t>(4, 16)); break;
            case 'U': appendUtf8(text, number<std::uint32_t>(8, 16)); break;
            default: text += escaped;
            }
        }
        return m_heap->make(Text{Text::Kind::String, std::move(text)});
    }

    std::string_view m_rest;
    Heap* m_heap;
};

} // namespace

Value parseLiteral(std::string_view text, Heap& heap) {
    return LiteralParser(text, heap).value(0);
}

} // namespace loupe::python
