#include "engine/script/syntax/literals.h"

#include "engine/platform/text.h"
#include "engine/script/values/javascript.h"
#include "engine/script/values/spelling.h"

#include <charconv>

namespace loupe::script {
namespace {

void scanEscape(Cursor& cursor, bool python, std::string& text) {
    constexpr std::string_view named = "abfnrtv0";
    const Position position = cursor.position();
    const std::string_view letter = cursor.advance();
    if (letter == "x" || letter == "u" || (letter == "U" && python)) {
        const std::string digits(cursor.rest().substr(0, letter == "x" ? 2 : letter == "u" ? 4 : 8));
        std::uint32_t code = 0;
        if (digits.empty() || std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr !=
                                  digits.data() + digits.size())
            failSyntax(position, phrase("hexadecimal digits must follow \\{}", letter));
        cursor.take(digits);
        appendUtf8(text, code);
    } else if (!letter.empty() && named.find(letter) != std::string_view::npos) {
        text += "\a\b\f\n\r\t\v"[named.find(letter)];
    } else if (letter != "\n") {
        text += python && letter != "\\" && letter != "'" && letter != "\"" ? "\\" : "";
        text += letter;
    }
}

/// Up to one of `ends` that is outside brackets and quotation marks.
std::string scanBalanced(Cursor& cursor, std::string_view ends, bool hasStrings, Position start) {
    std::string text;
    char mark = 0;
    for (std::int64_t depth = 0;; text += cursor.advance()) {
        if (cursor.atEnd())
            failSyntax(start, translated("a { in this string is never closed"));
        const char letter = cursor.peek();
        if (mark != 0)
            mark = letter == mark ? '\0' : mark;
        else if (depth == 0 && ends.find(letter) != std::string_view::npos && !cursor.rest().starts_with("!="))
            return text;
        else if (hasStrings && (letter == '"' || letter == '\'' || letter == '`'))
            mark = letter;
        else if (letter == '(' || letter == '[' || letter == '{')
            ++depth;
        else if (letter == ')' || letter == ']' || letter == '}')
            --depth;
    }
}

void scanField(Cursor& cursor, bool python, Position start, TemplatePiece& piece) {
    piece.expression = scanBalanced(cursor, python ? "}:!" : "}", true, start);
    const std::size_t last = piece.expression.find_last_not_of(' ');
    if (last == std::string::npos)
        failSyntax(start, translated("a pair of braces in this string is empty"));
    if (cursor.take("!"))
        piece.conversion = cursor.takeWhile(isLetter);
    if (cursor.take(":"))
        piece.format = scanBalanced(cursor, "}", false, start);
    if (!cursor.take("}"))
        failSyntax(start, translated("a { in this string is never closed"));
    if (python && piece.expression[last] == '=') {
        piece.text += piece.expression;
        piece.expression.resize(last);
        if (piece.conversion.empty() && piece.format.empty())
            piece.conversion = "r";
    }
}

} // namespace

std::string_view Cursor::advance() {
    std::size_t size = atEnd() ? 0 : 1;
    while ((static_cast<unsigned char>(peek(size)) & 0xC0U) == 0x80U)
        ++size;
    const std::string_view character = m_rest.substr(0, size);
    m_rest.remove_prefix(size);
    m_position =
        character == "\n" ? Position{m_position.line + 1, 1} : Position{m_position.line, m_position.column + 1};
    return character;
}

bool Cursor::take(std::string_view text) {
    if (!m_rest.starts_with(text))
        return false;
    for (const std::size_t left = m_rest.size() - text.size(); m_rest.size() > left;)
        advance();
    return true;
}

std::string Cursor::takeWhile(bool (*wanted)(char)) {
    std::string text;
    while (!atEnd() && wanted(peek()))
        text += advance();
    return text;
}

Value scanNumber(Cursor& cursor, bool python) {
    const Position start = cursor.position();
    const auto word = [&] {
        return cursor.takeWhile([](char letter) { return isDigit(letter) || isLetter(letter) || letter == '_'; });
    };
    const int base = cursor.take("0x") || cursor.take("0X") ? 16 : cursor.take("0b") ? 2 : cursor.take("0o") ? 8 : 10;
    std::string text = word();
    if (base == 10 && cursor.take("."))
        text += "." + word();
    if (base == 10 && (text.ends_with('e') || text.ends_with('E')) && (cursor.peek() == '-' || cursor.peek() == '+')) {
        text += cursor.advance();
        text += word();
    }
    std::erase(text, '_');

    std::int64_t integer = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer, base);
    if (end == text.data() + text.size() && error == std::errc())
        return integer;
    if (end == text.data() + text.size() && python && !text.empty())
        failSyntax(start, translated("this integer does not fit in 64 bits; write it as a float"));
    const bool imaginary = python && (text.ends_with('j') || text.ends_with('J'));
    const auto real =
        base == 10 ? parseReal(std::string_view(text).substr(0, text.size() - (imaginary ? 1 : 0))) : std::nullopt;
    if (!real)
        failSyntax(start, phrase("{} is not a number", quote(text)));
    return imaginary ? Value(Complex(0, *real)) : python ? Value(*real) : javascript::number(*real);
}

void scanString(Cursor& cursor, std::string_view prefix, bool python, Token& token) {
    const std::string triple(3, cursor.peek());
    const std::string mark = python && cursor.rest().starts_with(triple) ? triple : triple.substr(2);
    const bool raw = prefix.find_first_of("rR") != std::string_view::npos;
    const bool isTemplate = prefix.find_first_of("fF") != std::string_view::npos || mark == "`";
    cursor.take(mark);
    std::vector<TemplatePiece> pieces(1);
    while (!cursor.take(mark)) {
        std::string& text = pieces.back().text;
        if (cursor.atEnd() || (cursor.peek() == '\n' && mark != triple && mark != "`"))
            failSyntax(token.position, translated("this string is never closed"));
        if (raw && cursor.take("\\")) {
            text.append("\\").append(cursor.advance());
        } else if (cursor.take("\\")) {
            scanEscape(cursor, python, text);
        } else if (const char brace = cursor.peek(); isTemplate && python && (cursor.take("{{") || cursor.take("}}"))) {
            text += brace;
        } else if (isTemplate && cursor.take(python ? "{" : "${")) {
            scanField(cursor, python, token.position, pieces.back());
            pieces.emplace_back();
        } else {
            text += cursor.advance();
        }
    }
    token.kind = isTemplate ? Token::Kind::Template : Token::Kind::Constant;
    if (isTemplate)
        token.pieces = std::move(pieces);
    else
        token.value = std::move(pieces.front().text);
}

} // namespace loupe::script
