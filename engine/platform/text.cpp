#include "engine/platform/text.h"

#include "engine/platform/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace loupe {
namespace {

bool steersDisplay(char32_t c) {
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

/// Removes the digits at the front of `text`, and returns them less their leading zeros.
std::string_view takeNumber(std::string_view& text) {
    std::string_view digits = text.substr(0, std::ranges::find_if_not(text, isDigit) - text.begin());
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

} // namespace

std::string validUtf8(std::string_view text) {
    // utfcpp 3 throws at a sequence that the end of the text cuts off; a blank after it makes it merely invalid.
    const std::string padded = std::string(text) + ' ';
    std::string valid;
    utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(valid));
    valid.pop_back();
    return valid;
}

std::string latin1ToUtf8(std::string_view text) {
    std::string result;
    for (const char c : text)
        appendUtf8(result, static_cast<unsigned char>(c));
    return result;
}

std::string utf16ToUtf8(std::string_view bytes, std::endian order) {
    const std::size_t high = order == std::endian::big ? 0 : 1;
    std::u16string units(bytes.size() / 2, 0);
    for (std::size_t at = 0; at < units.size(); ++at)
        units[at] = static_cast<char16_t>(static_cast<unsigned char>(bytes[2 * at + high]) << 8 |
                                          static_cast<unsigned char>(bytes[2 * at + 1 - high]));
    try {
        return utf8::utf16to8(units);
    } catch (const utf8::exception&) {
        fail("it starts as UTF-16 text does, but is not");
    }
}

std::u32string utf8ToUtf32(std::string_view text) {
    return utf8::utf8to32(validUtf8(text));
}

std::string lowered(std::string_view text) {
    std::string low(text);
    std::ranges::transform(low, low.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return low;
}

void appendUtf8(std::string& text, char32_t character) {
    const bool valid = character < 0xd800 || (character > 0xdfff && character <= 0x10ffff);
    utf8::append(valid ? character : U'\ufffd', std::back_inserter(text));
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
        return std::string(text);
    const std::string valid = validUtf8(text);
    std::string result;
    for (auto position = valid.begin(); position != valid.end();) {
        const std::uint32_t c = utf8::next(position, valid.end());
        if (!steersDisplay(c))
            appendUtf8(result, c);
        else if (c == '\n')
            result += "\\n";
        else
            result += c <= 0xff ? fmt::format("\\x{:02x}", c) : fmt::format("\\u{:04x}", c);
    }
    return result;
}

std::string jsonString(std::string_view text) {
    std::string json = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\')
            json += '\\';
        if (static_cast<unsigned char>(c) < 0x20)
            json += fmt::format("\\u{:04x}", static_cast<int>(c));
        else
            json += c;
    }
    return json + '"';
}

std::string printableLines(std::string_view text) {
    std::string result;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of("\n\t", start), text.size());
        result.append(printable(text.substr(start, end - start))).append(text.substr(end, 1));
        start = end + 1;
    }
    return result;
}

std::string elided(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes)
        return std::string(text);
    while (bytes > 0 && (text[bytes] & 0xc0) == 0x80)
        --bytes;
    return std::string(text.substr(0, bytes)) + "…";
}

std::string quote(std::string_view text) {
    return fmt::format("\"{}\"", printable(elided(text, 160)));
}

bool naturalLess(std::string_view a, std::string_view b) {
    std::string_view left = a;
    std::string_view right = b;
    while (!left.empty() && !right.empty()) {
        if (isDigit(left[0]) && isDigit(right[0])) {
            const std::string_view x = takeNumber(left);
            const std::string_view y = takeNumber(right);
            if (x != y)
                return x.size() != y.size() ? x.size() < y.size() : x < y;
        } else if (left[0] != right[0]) {
            return static_cast<unsigned char>(left[0]) < static_cast<unsigned char>(right[0]);
        } else {
            left.remove_prefix(1);
            right.remove_prefix(1);
        }
    }
    return left.empty() != right.empty() ? left.empty() : a < b;
}

std::string grouped(std::int64_t count) {
    std::string text = std::to_string(count);
    const std::ptrdiff_t firstDigit = count < 0 ? 1 : 0;
    for (std::ptrdiff_t position = std::ssize(text) - 3; position > firstDigit; position -= 3)
        text.insert(position, 1, ',');
    return text;
}

std::string byteSize(std::int64_t bytes) {
    static constexpr std::array units = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; size >= 999.5; ++unit)
        size /= 1000;
    return fmt::format("{:.3g} {}", size, units[unit]);
}

std::string shapeText(std::span<const std::int64_t> shape) {
    return shape.empty() ? translated("scalar") : fmt::format("{}", fmt::join(shape, " × "));
}

} // namespace loupe
