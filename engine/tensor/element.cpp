#include "engine/tensor/element.h"

#include "engine/platform/bytes.h"
#include "engine/platform/text.h"
#include "engine/tensor/small_floats.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace loupe {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

template <typename T>
constexpr bool isComplex = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

std::string decodeText(const DType& type, const std::byte* bytes) {
    std::string text;
    if (type.scalar() == Scalar::Utf8Text) {
        text = validUtf8({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(type.size())});
    } else {
        for (std::int64_t offset = 0; offset < type.size(); offset += 4)
            appendUtf8(text, load<char32_t>(bytes + offset));
    }
    text.erase(text.find_last_not_of('\0') + 1);
    return text;
}

template <typename FloatText>
std::string textOf(const Element& element, const FloatText& finiteText) {
    const auto floatText = [&](auto value) -> std::string { return std::isnan(value) ? "nan" : finiteText(value); };
    return std::visit(
        [&]<typename T>(const T& value) -> std::string {
            if constexpr (std::is_same_v<T, bool>) {
                return value ? "True" : "False";
            } else if constexpr (std::is_floating_point_v<T>) {
                return floatText(value);
            } else if constexpr (isComplex<T>) {
                const std::string imaginary = floatText(value.imag());
                return floatText(value.real()) + (imaginary.starts_with('-') ? "" : "+") + imaginary + "j";
            } else {
                return fmt::to_string(value);
            }
        },
        element);
}

} // namespace

Element decodeElement(const DType& type, const std::byte* bytes) {
    switch (type.scalar()) {
    case Scalar::Bool: return *bytes != std::byte{0};
    case Scalar::Int8: return std::int64_t{load<std::int8_t>(bytes)};
    case Scalar::Int16: return std::int64_t{load<std::int16_t>(bytes)};
    case Scalar::Int32: return std::int64_t{load<std::int32_t>(bytes)};
    case Scalar::Int64: return load<std::int64_t>(bytes);
    case Scalar::UInt8: return std::int64_t{load<std::uint8_t>(bytes)};
    case Scalar::UInt16: return std::int64_t{load<std::uint16_t>(bytes)};
    case Scalar::UInt32: return std::int64_t{load<std::uint32_t>(bytes)};
    case Scalar::UInt64: return load<std::uint64_t>(bytes);
    case Scalar::Float16: return float16ToFloat(load<std::uint16_t>(bytes));
    case Scalar::BFloat16: return bfloat16ToFloat(load<std::uint16_t>(bytes));
    case Scalar::Float32: return load<float>(bytes);
    case Scalar::Float64: return load<double>(bytes);
    case Scalar::Complex32:
        return std::complex(float16ToFloat(load<std::uint16_t>(bytes)), float16ToFloat(load<std::uint16_t>(bytes + 2)));
    case Scalar::Complex64: return std::complex(load<float>(bytes), load<float>(bytes + 4));
    case Scalar::Complex128: return std::complex(load<double>(bytes), load<double>(bytes + 8));
    case Scalar::Ticks: {
        const auto ticks = load<std::int64_t>(bytes);
        return ticks == notATime ? Element(notANumber) : Element(ticks);
    }
    case Scalar::Utf8Text:
    case Scalar::Utf32Text: return decodeText(type, bytes);
    default: return float8Values(type.scalar())[load<std::uint8_t>(bytes)];
    }
}

double realPart(std::complex<double> value, ComplexPart part) {
    if (std::isnan(value.real()) || std::isnan(value.imag()))
        return notANumber;
    switch (part) {
    case ComplexPart::Phase: return std::arg(value);
    case ComplexPart::Real: return value.real();
    case ComplexPart::Imaginary: return value.imag();
    case ComplexPart::Magnitude: break;
    }
    // hypot is several times slower, and needed only where the squares overflow or underflow.
    const double squares = value.real() * value.real() + value.imag() * value.imag();
    return squares > 1e-290 && squares < 1e290 ? std::sqrt(squares) : std::hypot(value.real(), value.imag());
}

double toDouble(const Element& element, ComplexPart part) {
    return std::visit(
        [part]<typename T>(const T& value) {
            if constexpr (isComplex<T>)
                return realPart(value, part);
            else if constexpr (std::is_arithmetic_v<T>)
                return static_cast<double>(value);
            else
                return notANumber;
        },
        element);
}

std::string exactText(const Element& element) {
    return textOf(element, [](auto value) {
        const std::string text = fmt::format("{}", value);
        return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
    });
}

std::string roundedText(const Element& element, int digits) {
    return textOf(element, [digits](auto value) { return fmt::format("{:.{}g}", value, digits); });
}

} // namespace loupe
