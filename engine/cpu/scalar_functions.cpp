// The functions that no instruction set speeds up: divisions with a remainder, integer powers, and complex numbers.

#include "engine/cpu/simd/functions.h"
#include "engine/cpu/types.h"

namespace loupe::cpu::simd {
namespace {

using kernel::Function;

template <typename T, typename Apply>
Run loop(Apply) {
    return [](const Inputs& inputs, void* output, std::int64_t count) {
        const auto* a = static_cast<const T*>(inputs[0]);
        const auto* b = static_cast<const T*>(inputs[1]);
        for (std::int64_t index = 0; index < count; ++index) {
            if constexpr (std::is_invocable_v<Apply, T>)
                static_cast<std::invoke_result_t<Apply, T>*>(output)[index] = Apply()(a[index]);
            else
                static_cast<std::invoke_result_t<Apply, T, T>*>(output)[index] = Apply()(a[index], b[index]);
        }
    };
}

template <typename T>
struct Division {
    T quotient;
    T remainder;
};

/// By zero both are 0, as in NumPy. The smallest integer by −1 wraps.
template <typename T>
Division<T> truncatedDivision(T a, T b) {
    if (b == 0)
        return {0, 0};
    if (std::is_signed_v<T> && b == T(-1))
        return {static_cast<T>(0 - wrapping(a)), 0};
    return {static_cast<T>(a / b), static_cast<T>(a % b)};
}

/// The remainder has the sign of the divisor, as in Python.
template <typename T>
Division<T> flooredDivision(T a, T b) {
    Division<T> result{};
    if constexpr (std::is_integral_v<T>) {
        result = truncatedDivision(a, b);
    } else {
        const T remainder = std::fmod(a, b);
        if (b == 0)
            return {a / b, remainder};
        const T quotient = std::round((a - remainder) / b); // Whole already, but for rounding errors.
        result = {quotient == 0 ? std::copysign(T(0), a / b) : quotient,
                  remainder == 0 ? std::copysign(T(0), b) : remainder};
    }
    if (result.remainder != 0 && isLess(result.remainder, T(0)) != isLess(b, T(0)))
        result = {static_cast<T>(result.quotient - 1), static_cast<T>(result.remainder + b)};
    return result;
}

template <typename T>
T repeatedProduct(T base, std::uint64_t exponent) {
    auto result = wrapping(T(1));
    for (auto square = wrapping(base); exponent != 0; exponent /= 2, square *= square)
        if (exponent % 2 != 0)
            result *= square;
    return static_cast<T>(result);
}

template <typename T>
T integerPower(T base, T exponent) {
    if (isLess(exponent, T(0)) && base != 1 && base != T(-1))
        return 0;
    return repeatedProduct(base, wrapping(exponent));
}

template <typename T>
T complexPower(T base, T exponent) {
    const auto whole = exponent.real();
    if (exponent.imag() != 0 || std::abs(whole) > 100 || whole != std::trunc(whole))
        return std::pow(base, exponent);
    const T product = repeatedProduct(base, static_cast<std::uint64_t>(std::abs(whole))); // Exact where it can be.
    return whole < 0 ? T(1) / product : product;
}

template <typename T>
Run realRun(Function function) {
    if constexpr (std::is_integral_v<T>) {
        if (function == Function::TruncateDivide)
            return loop<T>([](T a, T b) { return truncatedDivision(a, b).quotient; });
        if (function == Function::Power)
            return loop<T>([](T a, T b) { return integerPower(a, b); });
    }
    if (function == Function::FloorDivide)
        return loop<T>([](T a, T b) { return flooredDivision(a, b).quotient; });
    if (function == Function::Modulo)
        return loop<T>([](T a, T b) { return flooredDivision(a, b).remainder; });
    return nullptr;
}

template <typename T>
void complexWhere(const Inputs& inputs, void* output, std::int64_t count) {
    const auto* condition = static_cast<const std::uint8_t*>(inputs[0]);
    for (std::int64_t index = 0; index < count; ++index)
        static_cast<T*>(output)[index] = static_cast<const T*>(inputs[condition[index] != 0 ? 1 : 2])[index];
}

template <typename T>
Run complexRun(Function function) {
    switch (function) {
    case Function::Negate: return loop<T>([](T a) { return -a; });
    case Function::Abs: return loop<T>([](T a) { return std::abs(a); });
    case Function::Sign: return loop<T>([](T a) { return a == T(0) ? a : a / std::abs(a); });
    case Function::Conjugate: return loop<T>([](T a) { return std::conj(a); });
    case Function::Sqrt: return loop<T>([](T a) { return std::sqrt(a); });
    case Function::Exp: return loop<T>([](T a) { return std::exp(a); });
    case Function::Log: return loop<T>([](T a) { return std::log(a); });
    case Function::Sin: return loop<T>([](T a) { return std::sin(a); });
    case Function::Cos: return loop<T>([](T a) { return std::cos(a); });
    case Function::Tanh: return loop<T>([](T a) { return std::tanh(a); });
    case Function::Sigmoid: return loop<T>([](T a) { return T(1) / (T(1) + std::exp(-a)); });
    case Function::Round: return loop<T>([](T a) { return T(std::nearbyint(a.real()), std::nearbyint(a.imag())); });
    case Function::IsNan: return loop<T>([](T a) { return isNan(a); });
    case Function::IsFinite: return loop<T>([](T a) { return std::isfinite(a.real()) && std::isfinite(a.imag()); });
    case Function::Add: return loop<T>([](T a, T b) { return a + b; });
    case Function::Subtract: return loop<T>([](T a, T b) { return a - b; });
    case Function::Multiply: // Written out: the operator takes a slow path to recover infinities, which the libraries
                             // do not.
        return loop<T>([](T a, T b) {
            return T(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
        });
    case Function::Divide: return loop<T>([](T a, T b) { return a / b; });
    case Function::Power: return loop<T>([](T a, T b) { return complexPower(a, b); });
    case Function::Maximum: return loop<T>([](T a, T b) { return extremeOf<true>(a, b); });
    case Function::Minimum: return loop<T>([](T a, T b) { return extremeOf<false>(a, b); });
    case Function::Equal: return loop<T>([](T a, T b) { return a == b; });
    case Function::NotEqual: return loop<T>([](T a, T b) { return a != b; });
    case Function::Less: return loop<T>([](T a, T b) { return isLess(a, b); });
    case Function::LessEqual: return loop<T>([](T a, T b) { return a == b || isLess(a, b); });
    case Function::Where: return complexWhere<T>;
    default: return nullptr;
    }
}

} // namespace

Run scalarRunOf(Function function, Scalar type) {
    return withComputeType(type, [function]<typename T>(T) {
        if constexpr (isComplex<T>)
            return complexRun<T>(function);
        else
            return realRun<T>(function);
    });
}

} // namespace loupe::cpu::simd
