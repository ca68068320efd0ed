#include "engine/formats/zarr/fill_value.h"

#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <charconv>
#include <cmath>

namespace loupe::zarr {
namespace {

using Json = simdjson::dom::element;

[[noreturn]] void failFill(Json json) {
    fail("its fill value {} does not fit its type", quote(jsonToText(json)));
}

template <typename Number>
std::string bytesOf(Number number, std::size_t size = sizeof(Number)) {
    std::string bytes(sizeof number, '\0');
    store(bytes.data(), number);
    return bytes.substr(0, size);
}

std::string fromBase64(Json json) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const std::string text = jsonToText(json);
    std::string bytes;
    std::size_t bits = 0;
    int count = 0;
    for (const char digit : text.substr(0, text.find('='))) {
        if (digits.find(digit) == std::string_view::npos)
            failFill(json);
        bits = bits << 6 | digits.find(digit);
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes += static_cast<char>(bits >> count);
        }
    }
    return bytes;
}

/// Floats of 16 bits and fewer have so few values that the nearest is found by trying each.
std::string nearestNarrow(double value, const DType& type) {
    std::uint16_t best = 0;
    double least = std::numeric_limits<double>::infinity();
    for (std::uint32_t code = 0; code < 1U << (8 * type.size()); ++code) {
        const double each = toDouble(decodeElement(type, reinterpret_cast<const std::byte*>(&code)));
        if (std::isnan(value) ? std::isnan(each) : each == value)
            return bytesOf(code, type.size());
        if (std::abs(each - value) < least) {
            least = std::abs(each - value);
            best = code;
        }
    }
    return bytesOf(best, type.size());
}

std::string floatOf(Json json, const DType& type) {
    const std::string text = jsonToText(json);
    double value = 0;
    if (std::uint64_t bits = 0; text.starts_with("0x")) {
        std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
        return bytesOf(bits, type.size());
    }
    if (text == "NaN")
        value = std::numeric_limits<double>::quiet_NaN();
    else if (text == "Infinity" || text == "-Infinity")
        value = std::copysign(std::numeric_limits<double>::infinity(), text[0] == '-' ? -1 : 1);
    else if (json.get(value))
        failFill(json);
    if (type.size() < 4)
        return nearestNarrow(value, type);
    return type.size() == 4 ? bytesOf(static_cast<float>(value)) : bytesOf(value);
}

std::string integerOf(Json json, const DType& type) {
    if (json.is_bool())
        return bytesOf(std::int64_t{json.get_bool().value_unsafe()}, type.size());
    if (json.is_uint64())
        return bytesOf(json.get_uint64().value_unsafe(), type.size());
    if (json.is_int64())
        return bytesOf(json.get_int64().value_unsafe(), type.size());
    if (double value = 0; !json.get(value) && std::abs(value) < 0x1p63)
        return bytesOf(static_cast<std::int64_t>(value), type.size());
    if (jsonToText(json) != "NaT")
        failFill(json);
    return bytesOf(notATime, type.size());
}

std::string inNativeOrder(Json json, const DType& type) {
    if (type.scalar() == Scalar::Utf32Text) {
        const std::u32string text = utf8ToUtf32(jsonToText(json));
        return {reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char32_t)};
    }
    if (type.typeClass() == TypeClass::Float)
        return floatOf(json, type.scalar());
    if (type.typeClass() != TypeClass::Complex)
        return integerOf(json, type);
    const DType half = realTypeOf(type.scalar());
    Json real;
    Json imaginary;
    if (json.at(0).get(real) || json.at(1).get(imaginary))
        return floatOf(json, half);
    return floatOf(real, half) + floatOf(imaginary, half);
}

} // namespace

std::string fillValue(Json json, const Metadata& metadata) {
    if (metadata.isVariableText)
        return json.is_string() ? jsonToText(json) : "";
    limits::requireTextBytes(metadata.itemSize);
    const bool isStructured = metadata.fields.size() != 1 || !metadata.fields.front().name.empty();
    const std::optional<DType> type = isStructured ? std::nullopt : metadata.fields.front().type.type;
    const bool isBytes = !type || type->scalar() == Scalar::Utf8Text;
    if (isBytes && !json.is_string())
        return {};
    std::string bytes = isBytes ? fromBase64(json) : inNativeOrder(json, *type);
    bytes.resize(metadata.itemSize);
    if (!isBytes && type->byteSwapped())
        for (auto word = bytes.begin(); word != bytes.end(); word += type->wordSize())
            std::reverse(word, word + type->wordSize());
    return bytes;
}

} // namespace loupe::zarr
