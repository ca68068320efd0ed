#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

/// The engine's words are written in English. The window has them translated; the command line, whose output programs
/// read, never does. installer/translations/update.sh finds them by the names of these functions, and of `fail`.
namespace loupe {

/// Gives `english` itself where it has no translation. Any thread may call it.
using Translator = std::string (*)(const std::string& english);

/// With null, all stays in English.
void setTranslator(Translator translator);

/// Marks words in a table, which are translated where they are shown.
constexpr std::string_view translatable(std::string_view english) {
    return english;
}

std::string translated(std::string_view english);

/// In English, if the translation's braces do not fit the arguments.
std::string phraseOf(fmt::string_view english, fmt::format_args arguments);

/// As fmt::format, in the user's language.
template <typename... Args>
std::string phrase(fmt::format_string<Args...> english, Args&&... args) {
    return phraseOf(english, fmt::make_format_args(args...));
}

} // namespace loupe
