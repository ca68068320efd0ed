#pragma once

#include "engine/script/syntax/scanner.h"

namespace loupe::script {

inline bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

inline bool isLetter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// Moves through UTF-8 text, and knows its line and column.
class Cursor {
public:
    explicit Cursor(std::string_view text) : m_rest(text) {}

    std::string_view rest() const { return m_rest; }
    Position position() const { return m_position; }
    bool atEnd() const { return m_rest.empty(); }
    char peek(std::size_t ahead = 0) const { return ahead < m_rest.size() ? m_rest[ahead] : '\0'; }

    /// Returns the character that it passed.
    std::string_view advance();
    bool take(std::string_view text);
    std::string takeWhile(bool (*wanted)(char));

private:
    std::string_view m_rest;
    Position m_position;
};

Value scanNumber(Cursor& cursor, bool python);

/// From the opening quotation mark on. It makes `token` a Constant or a Template.
void scanString(Cursor& cursor, std::string_view prefix, bool python, Token& token);

} // namespace loupe::script
