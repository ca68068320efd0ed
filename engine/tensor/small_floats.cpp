#include "engine/tensor/small_floats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace loupe {
namespace {

constexpr float quietNan = std::numeric_limits<float>::quiet_NaN();

/// Which bit patterns of a format are not finite numbers.
enum class Specials : std::uint8_t { Ieee, NanIsAllOnes, NanIsNegativeZero, None };

struct FloatFormat {
    int exponentBits;
    int mantissaBits;
    int bias;
    Specials specials;
};

float decode(unsigned bits, FloatFormat format) {
    const unsigned signBit = 1U << (format.exponentBits + format.mantissaBits);
    const unsigned magnitude = bits & (signBit - 1);
    const unsigned implicitOne = 1U << format.mantissaBits;
    const unsigned mantissa = magnitude % implicitOne;
    const int exponent = static_cast<int>(magnitude / implicitOne);
    const float sign = (bits & signBit) != 0 ? -1.0F : 1.0F;

    if (format.specials == Specials::Ieee && exponent == (1 << format.exponentBits) - 1)
        return mantissa == 0 ? sign * std::numeric_limits<float>::infinity() : quietNan;
    if ((format.specials == Specials::NanIsAllOnes && magnitude == signBit - 1) ||
        (format.specials == Specials::NanIsNegativeZero && bits == signBit))
        return quietNan;
    const auto significand = static_cast<float>(exponent == 0 ? mantissa : mantissa + implicitOne);
    return sign * std::ldexp(significand, std::max(exponent, 1) - format.bias - format.mantissaBits);
}

unsigned encode(float value, FloatFormat format) {
    const unsigned signBit = 1U << (format.exponentBits + format.mantissaBits);
    const unsigned infinity = signBit - (1U << format.mantissaBits);
    const bool unsignedZero = format.specials == Specials::NanIsNegativeZero;
    const unsigned nan = unsignedZero ? signBit : signBit - 1;
    if (std::isnan(value))
        return nan;

    const float size = std::min(std::abs(value), 0x1p20F); // Beyond the range of each of these formats.
    const int exponent = std::max(std::ilogb(size), 1 - format.bias);
    // A significand that rounds up to 2 carries into the exponent.
    const auto significand = static_cast<unsigned>(std::nearbyint(std::ldexp(size, format.mantissaBits - exponent)));
    const unsigned magnitude = (static_cast<unsigned>(exponent + format.bias - 1) << format.mantissaBits) + significand;
    const unsigned sign = std::signbit(value) && (magnitude != 0 || !unsignedZero) ? signBit : 0;
    if (format.specials == Specials::Ieee)
        return sign | std::min(magnitude, infinity);
    return magnitude >= nan ? nan : sign | magnitude;
}

constexpr FloatFormat float16Format{5, 10, 15, Specials::Ieee};

FloatFormat float8Format(Scalar type) {
    switch (type) {
    case Scalar::Float8E4M3FN: return {4, 3, 7, Specials::NanIsAllOnes};
    case Scalar::Float8E4M3FNUZ: return {4, 3, 8, Specials::NanIsNegativeZero};
    case Scalar::Float8E5M2: return {5, 2, 15, Specials::Ieee};
    default: return {5, 2, 16, Specials::NanIsNegativeZero};
    }
}

float float8ToFloat(Scalar type, unsigned bits) {
    if (type == Scalar::Float8E8M0FNU)
        return bits == 0xff ? quietNan : std::ldexp(1.0F, static_cast<int>(bits) - 127);
    return decode(bits, float8Format(type));
}

} // namespace

float float16ToFloat(std::uint16_t bits) {
    return decode(bits, float16Format);
}

std::uint16_t floatToFloat16(float value) {
    return static_cast<std::uint16_t>(encode(value, float16Format));
}

std::uint8_t floatToFloat8(Scalar type, float value) {
    if (type != Scalar::Float8E8M0FNU)
        return static_cast<std::uint8_t>(encode(value, float8Format(type)));
    const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(value) & 0x7fff'ffffU;
    return static_cast<std::uint8_t>(std::min((magnitude + 0x40'0000U) >> 23, 0xffU));
}

float float4ToFloat(std::uint8_t bits) {
    return decode(bits, {2, 1, 1, Specials::None});
}

std::span<const float> float8Values(Scalar type) {
    constexpr auto first = static_cast<std::size_t>(Scalar::Float8E4M3FN);
    constexpr auto last = static_cast<std::size_t>(Scalar::Float8E8M0FNU);
    static const auto tables = [] {
        std::array<std::array<float, 256>, last - first + 1> values{};
        for (std::size_t scalar = first; scalar <= last; ++scalar)
            for (unsigned bits = 0; bits < 256; ++bits)
                values[scalar - first][bits] = float8ToFloat(static_cast<Scalar>(scalar), bits);
        return values;
    }();
    return tables.at(static_cast<std::size_t>(type) - first);
}

} // namespace loupe
