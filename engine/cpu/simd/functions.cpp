#include "engine/cpu/simd/functions.h"

#include "engine/cpu/types.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/functions.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::cpu::simd::HWY_NAMESPACE {
namespace {

using kernel::Function;

// The compiler vectorises these plain loops for each target. The pragma tells it that working in place is safe.

template <typename T, typename Apply>
void unaryRun(const Inputs& inputs, void* output, std::int64_t count) {
    using Result = std::conditional_t<std::is_same_v<std::invoke_result_t<Apply, T>, bool>, std::uint8_t, T>;
    const auto* a = static_cast<const T*>(inputs[0]);
    auto* results = static_cast<Result*>(output);
#pragma omp simd
    for (std::int64_t index = 0; index < count; ++index)
        results[index] = static_cast<Result>(Apply()(a[index]));
}

template <typename T, typename Apply>
void binaryRun(const Inputs& inputs, void* output, std::int64_t count) {
    using Result = std::conditional_t<std::is_same_v<std::invoke_result_t<Apply, T, T>, bool>, std::uint8_t, T>;
    const auto* a = static_cast<const T*>(inputs[0]);
    const auto* b = static_cast<const T*>(inputs[1]);
    auto* results = static_cast<Result*>(output);
#pragma omp simd
    for (std::int64_t index = 0; index < count; ++index)
        results[index] = static_cast<Result>(Apply()(a[index], b[index]));
}

template <typename T>
void whereRun(const Inputs& inputs, void* output, std::int64_t count) {
    const auto* condition = static_cast<const std::uint8_t*>(inputs[0]);
    const auto* a = static_cast<const T*>(inputs[1]);
    const auto* b = static_cast<const T*>(inputs[2]);
    auto* results = static_cast<T*>(output);
#pragma omp simd
    for (std::int64_t index = 0; index < count; ++index) {
        const T ifTrue = a[index];
        const T ifFalse = b[index];
        results[index] = condition[index] != 0 ? ifTrue : ifFalse;
    }
}

template <typename T, typename Apply>
Run loop(Apply) {
    if constexpr (std::is_invocable_v<Apply, T>)
        return unaryRun<T, Apply>;
    else
        return binaryRun<T, Apply>;
}

template <typename T>
Run floatRun(Function function) {
    switch (function) {
    case Function::Negate: return loop<T>([](T a) { return -a; });
    case Function::Abs: return loop<T>([](T a) { return std::abs(a); });
    case Function::Sqrt: return loop<T>([](T a) { return std::sqrt(a); });
    case Function::Floor: return loop<T>([](T a) { return std::floor(a); });
    case Function::Ceil: return loop<T>([](T a) { return std::ceil(a); });
    case Function::Round: return loop<T>([](T a) { return std::nearbyint(a); });
    case Function::IsFinite: return loop<T>([](T a) { return std::abs(a) <= std::numeric_limits<T>::max(); });
    case Function::Divide: return loop<T>([](T a, T b) { return a / b; });
    case Function::TruncateDivide: return loop<T>([](T a, T b) { return std::trunc(a / b); });
    default: return nullptr;
    }
}

template <typename T>
Run integerRun(Function function) {
    // A shift by the width or more, or by a negative amount, leaves only the sign.
    static constexpr unsigned width = 8 * sizeof(T);
    switch (function) {
    case Function::Negate: return loop<T>([](T a) { return 0 - wrapping(a); });
    case Function::Abs: return loop<T>([](T a) { return isLess(a, T(0)) ? 0 - wrapping(a) : wrapping(a); });
    case Function::Not: return loop<T>([](T a) { return ~a; });
    case Function::Floor:
    case Function::Ceil:
    case Function::Round: return loop<T>([](T a) { return a; });
    case Function::IsFinite: return loop<T>([](T) { return true; });
    case Function::And: return loop<T>([](T a, T b) { return a & b; });
    case Function::Or: return loop<T>([](T a, T b) { return a | b; });
    case Function::Xor: return loop<T>([](T a, T b) { return a ^ b; });
    case Function::ShiftLeft: return loop<T>([](T a, T b) { return wrapping(b) < width ? wrapping(a) << b : 0; });
    case Function::ShiftRight:
        return loop<T>([](T a, T b) { return wrapping(b) < width ? a >> b : a >> (width - 1) >> 1; });
    default: return nullptr;
    }
}

template <typename T>
Run realRun(Function function) {
    switch (function) {
    case Function::Conjugate: return loop<T>([](T a) { return a; });
    case Function::Sign: return loop<T>([](T a) { return a > T(0) ? T(1) : isLess(a, T(0)) ? T(-1) : T(a + T(0)); });
    case Function::Relu: return loop<T>([](T a) { return isLess(a, T(0)) ? T(0) : a; });
    case Function::IsNan: return loop<T>([](T a) { return isNan(a); });
    case Function::Add: return loop<T>([](T a, T b) { return wrapping(a) + wrapping(b); });
    case Function::Subtract: return loop<T>([](T a, T b) { return wrapping(a) - wrapping(b); });
    case Function::Multiply: return loop<T>([](T a, T b) { return wrapping(a) * wrapping(b); });
    case Function::Maximum: return loop<T>([](T a, T b) { return extremeOf<true>(a, b); });
    case Function::Minimum: return loop<T>([](T a, T b) { return extremeOf<false>(a, b); });
    case Function::Equal: return loop<T>([](T a, T b) { return a == b; });
    case Function::NotEqual: return loop<T>([](T a, T b) { return a != b; });
    case Function::Less: return loop<T>([](T a, T b) { return a < b; });
    case Function::LessEqual: return loop<T>([](T a, T b) { return a <= b; });
    case Function::Where: return whereRun<T>;
    default:
        if constexpr (std::is_integral_v<T>)
            return integerRun<T>(function);
        else
            return floatRun<T>(function);
    }
}

Run simpleRunOf(Function function, Scalar type) {
    using Byte = std::uint8_t;
    if (type == Scalar::Bool && function == Function::Not)
        return loop<Byte>([](Byte a) { return a == 0; });
    if (type == Scalar::Bool && (function == Function::Add || function == Function::Multiply))
        return realRun<Byte>(function == Function::Add ? Function::Or : Function::And);
    return withComputeType(type, [function]<typename T>(T) -> Run {
        if constexpr (isComplex<T>)
            return nullptr;
        else
            return realRun<T>(function);
    });
}

} // namespace
} // namespace loupe::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::cpu::simd {
namespace {

HWY_EXPORT(simpleRunOf);

} // namespace

Run runOf(kernel::Function function, Scalar type) {
    for (const auto choose : {HWY_DYNAMIC_DISPATCH(simpleRunOf), mathRunOf, scalarRunOf})
        if (const Run run = choose(function, type))
            return run;
    fail("{} is not defined for {}", nameOf(function), nameOf(type));
}

} // namespace loupe::cpu::simd
#endif
