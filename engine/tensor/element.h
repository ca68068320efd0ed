#pragma once

#include "engine/tensor/dtype.h"

#include <complex>
#include <cstddef>
#include <variant>

namespace loupe {

/// The exact value of one element. Floats narrower than 32 bits are held as `float`, and "not a time" as NaN.
using Element = std::variant<bool, std::int64_t, std::uint64_t, float, double, std::complex<float>,
                             std::complex<double>, std::string>;

/// Which real number stands for a complex one.
enum class ComplexPart : std::uint8_t { Magnitude, Phase, Real, Imaginary };

/// Reads an element in native byte order.
Element decodeElement(const DType& type, const std::byte* bytes);

/// NaN if either component is.
double realPart(std::complex<double> value, ComplexPart part);

/// NaN for text.
double toDouble(const Element& element, ComplexPart part = ComplexPart::Magnitude);

/// The shortest text that reads back as the same value, spelt as in Python. Text is returned as it is.
std::string exactText(const Element& element);

/// As exactText, with floats rounded to `digits` significant digits.
std::string roundedText(const Element& element, int digits);

} // namespace loupe
