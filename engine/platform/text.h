#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace loupe {

/// `text` with U+FFFD in place of whatever is not UTF-8.
std::string validUtf8(std::string_view text);
std::string latin1ToUtf8(std::string_view text);
std::string utf16ToUtf8(std::string_view bytes, std::endian order);
std::u32string utf8ToUtf32(std::string_view text);

/// `text` with a to z in place of A to Z, whatever the locale.
std::string lowered(std::string_view text);

/// Appends U+FFFD for a number that is no character.
void appendUtf8(std::string& text, char32_t character);

/// `text` with control and direction characters written as escapes, so that it cannot steer a terminal or a label.
std::string printable(std::string_view text);

/// As printable, but line feeds and tabs stay.
std::string printableLines(std::string_view text);

/// In quotation marks, with JSON's escapes.
std::string jsonString(std::string_view text);

/// `text`, with an ellipsis in place of what follows its first `bytes`.
std::string elided(std::string_view text, std::size_t bytes);

/// Text from a file, made fit for a message: shortened, printable and in quotation marks.
std::string quote(std::string_view text);

/// Orders runs of digits by their value, so that "layer2" comes before "layer10".
bool naturalLess(std::string_view a, std::string_view b);

/// "1,234,567"
std::string grouped(std::int64_t count);

/// "15.9 MB", in powers of 1000.
std::string byteSize(std::int64_t bytes);

/// "4096 × 11008", or "scalar".
std::string shapeText(std::span<const std::int64_t> shape);

} // namespace loupe
