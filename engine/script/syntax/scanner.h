#pragma once

#include "engine/script/language.h"
#include "engine/script/values/value.h"

namespace loupe::script {

/// Part of an f-string or a template literal: text, and then maybe an expression.
struct TemplatePiece {
    std::string text;
    std::string expression;
    std::string conversion;
    std::string format;
};

struct Token {
    enum class Kind : std::uint8_t { Name, Symbol, Constant, Template, Newline, Indent, Dedent, End };

    Kind kind;
    Position position;
    std::string_view text = {};
    Value value = {};
    std::vector<TemplatePiece> pieces = {};
    int lastLine = 0;
    std::size_t closer = 0; ///< For an opening bracket, the number of the token that closes it.
};

[[noreturn]] void failSyntax(Position position, const std::string& message);

/// The last token is End. Only Python has Newline, Indent and Dedent. `source` is valid UTF-8, with \n for line ends.
std::vector<Token> scan(std::string_view source, Language language);

} // namespace loupe::script
