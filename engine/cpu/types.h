#pragma once

#include "engine/platform/error.h"
#include "engine/tensor/dtype.h"

#include <complex>

namespace loupe::cpu {

template <typename T>
inline constexpr bool isComplex = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

/// Calls `visit` with a zero of the C++ type for a compute type. A bool is a byte.
template <typename Visit>
decltype(auto) withComputeType(Scalar type, const Visit& visit) {
    switch (type) {
    case Scalar::Bool:
    case Scalar::UInt8: return visit(std::uint8_t{});
    case Scalar::Int32: return visit(std::int32_t{});
    case Scalar::Int64: return visit(std::int64_t{});
    case Scalar::UInt64: return visit(std::uint64_t{});
    case Scalar::Float32: return visit(float{});
    case Scalar::Float64: return visit(double{});
    case Scalar::Complex64: return visit(std::complex<float>());
    case Scalar::Complex128: return visit(std::complex<double>());
    default: fail("{} is not a type to compute in", nameOf(type));
    }
}

/// Calls `visit` with the size of an element as a constant, so that copying one is a single move.
template <typename Visit>
void withItemSize(std::int64_t size, const Visit& visit) {
    switch (size) {
    case 1: return visit(std::integral_constant<std::int64_t, 1>());
    case 2: return visit(std::integral_constant<std::int64_t, 2>());
    case 4: return visit(std::integral_constant<std::int64_t, 4>());
    case 8: return visit(std::integral_constant<std::int64_t, 8>());
    default: return visit(std::integral_constant<std::int64_t, 16>());
    }
}

/// Integers as unsigned, whose arithmetic wraps as the libraries' does. Other types as they are.
template <typename T>
constexpr auto wrapping(T value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<std::make_unsigned_t<decltype(+value)>>(value);
    else
        return value;
}

template <typename T>
constexpr bool isNan(T value) {
    return value != value; // NOLINT(misc-redundant-expression): unlike std::isnan, it serves every type.
}

/// Complex numbers are ordered as in NumPy: by their real parts, and then by the imaginary ones.
template <typename T>
constexpr bool isLess(T a, T b) {
    if constexpr (isComplex<T>)
        return !isNan(a) && !isNan(b) && (a.real() < b.real() || (a.real() == b.real() && a.imag() < b.imag()));
    else
        return a < b;
}

/// The larger or the smaller of the two, or NaN if either is.
template <bool Largest, typename T>
constexpr T extremeOf(T a, T b) {
    const T better = (Largest ? isLess(a, b) : isLess(b, a)) ? b : a;
    return isNan(b) ? b : better;
}

} // namespace loupe::cpu
