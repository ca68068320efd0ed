// Exponentials, logarithms and angles. Highway's own are wrong for NaN, infinities and large arguments; SLEEF's are
// not.

#include "engine/cpu/simd/functions.h"
#include "engine/cpu/simd/prefetch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/math.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#undef LOUPE_SLEEF_FLOATS
#undef LOUPE_SLEEF_DOUBLES
#undef LOUPE_VECTOR_FUNCTION
#if LOUPE_WITH_SLEEF && HWY_TARGET <= HWY_AVX3
#define LOUPE_SLEEF_FLOATS(name) Sleef_##name##f16_u10avx512f
#define LOUPE_SLEEF_DOUBLES(name) Sleef_##name##d8_u10avx512f
#elif LOUPE_WITH_SLEEF && HWY_TARGET == HWY_AVX2
#define LOUPE_SLEEF_FLOATS(name) Sleef_##name##f8_u10avx2
#define LOUPE_SLEEF_DOUBLES(name) Sleef_##name##d4_u10avx2
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#ifdef LOUPE_SLEEF_FLOATS
// sleef.h hides its wide functions unless the whole file is compiled for them.
#define LOUPE_VECTOR_FUNCTION(name, ...)                                                                               \
    extern "C" Floats LOUPE_SLEEF_FLOATS(name)(Floats __VA_OPT__(, Floats));                                           \
    extern "C" Doubles LOUPE_SLEEF_DOUBLES(name)(Doubles __VA_OPT__(, Doubles));                                       \
    template <typename V, typename... More>                                                                            \
    HWY_INLINE V name##Of(V a, More... more) {                                                                         \
        if constexpr (std::is_same_v<V, Vector<float>>)                                                                \
            return {LOUPE_SLEEF_FLOATS(name)(a.raw, more.raw...)};                                                     \
        else                                                                                                           \
            return {LOUPE_SLEEF_DOUBLES(name)(a.raw, more.raw...)};                                                    \
    }
#else
#define LOUPE_VECTOR_FUNCTION(name, ...)                                                                               \
    template <typename V, typename... More>                                                                            \
    HWY_INLINE V name##Of(V a, More... more) {                                                                         \
        return hn::Set(hn::DFromV<V>(), std::name(hn::GetLane(a), hn::GetLane(more)...));                              \
    }
#endif
// NOLINTEND(bugprone-macro-parentheses)

HWY_BEFORE_NAMESPACE();
namespace loupe::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#ifdef LOUPE_SLEEF_FLOATS
template <typename T>
using Tag = hn::ScalableTag<T>;
using Floats = decltype(hn::Vec<Tag<float>>::raw);
using Doubles = decltype(hn::Vec<Tag<double>>::raw);
#else
template <typename T>
using Tag = hn::CappedTag<T, 1>; // The C library's functions, a value at a time.
#endif

template <typename T>
using Vector = hn::Vec<Tag<T>>;

LOUPE_VECTOR_FUNCTION(exp)
LOUPE_VECTOR_FUNCTION(log)
LOUPE_VECTOR_FUNCTION(sin)
LOUPE_VECTOR_FUNCTION(cos)
LOUPE_VECTOR_FUNCTION(tanh)
LOUPE_VECTOR_FUNCTION(erf)
LOUPE_VECTOR_FUNCTION(pow, exponent)

namespace {

using kernel::Function;

/// out[i] = apply(a[i], b[i]), a vector at a time. The last few elements take the same path as the rest.
template <typename T, typename Apply>
HWY_INLINE void transform(const T* a, const T* b, T* out, std::int64_t count, const Apply& apply) {
    const Tag<T> d;
    constexpr std::int64_t lanes = hn::MaxLanes(d);
    std::int64_t done = 0;
    for (; done + lanes <= count; done += lanes) {
        prefetchAhead(a + done, 1);
        prefetchAhead(out + done, 1);
        hn::StoreU(apply(hn::LoadU(d, a + done), hn::LoadU(d, b + done)), d, out + done);
    }
    if (done < count) {
        std::array<T, 2 * lanes> rest{};
        std::copy(a + done, a + count, rest.begin());
        std::copy(b + done, b + count, rest.begin() + lanes);
        hn::StoreU(apply(hn::LoadU(d, rest.data()), hn::LoadU(d, rest.data() + lanes)), d, rest.data());
        std::copy_n(rest.begin(), count - done, out + done);
    }
}

/// With the coefficient of the highest power first.
template <std::size_t Count>
HWY_INLINE Vector<float> polynomial(Vector<float> x, const std::array<float, Count>& coefficients) {
    Vector<float> sum = hn::Set(Tag<float>(), coefficients.front());
#pragma GCC unroll 10
    for (std::size_t term = 1; term < Count; ++term)
        sum = hn::MulAdd(sum, x, hn::Set(Tag<float>(), coefficients[term]));
    return sum;
}

/// SLEEF's erf would take longer than the matrix products of a transformer. The polynomials interpolate erf(x) / x in
/// x² up to 1, and log(erfc(x)) in x − 1 up to 4, at Chebyshev points. Beyond 4, erf is 1 in float32.
HWY_INLINE Vector<float> quickErf(Vector<float> x) {
    constexpr std::array nearZero = {7.87587508e-05F, -0.000801686429F, 0.00518908742F, -0.026854212F,
                                     0.112835947F,    -0.376126267F,    1.12837917F};
    constexpr std::array farther = {1.63715145e-06F, -3.29608318e-05F, 0.000320239568F, -0.00205430096F, 0.010077808F,
                                    -0.0415757404F,  -0.843104742F,    -2.6389677F,     -1.84960551F};
    const Tag<float> d;
    const Vector<float> one = hn::Set(d, 1.0F);
    const Vector<float> beyond = hn::Sub(hn::Min(hn::Abs(x), hn::Set(d, 4.0F)), one);
    const Vector<float> large = hn::CopySignToAbs(hn::Sub(one, hn::Exp(d, polynomial(beyond, farther))), x);
    return hn::IfThenElse(hn::Gt(hn::Abs(x), one), large, hn::Mul(x, polynomial(hn::Mul(x, x), nearZero)));
}

template <typename T, Function Which>
HWY_INLINE Vector<T> evaluate(Vector<T> a, Vector<T> b) {
    const Vector<T> one = hn::Set(Tag<T>(), T(1));
    switch (Which) {
    case Function::Exp: return expOf(a);
    case Function::Log: return logOf(a);
    case Function::Sin: return sinOf(a);
    case Function::Cos: return cosOf(a);
    case Function::Sigmoid: return hn::Div(one, hn::Add(one, expOf(hn::Neg(a))));
    case Function::Power: return powOf(a, b);
    case Function::Erf:
        if constexpr (std::is_same_v<T, float>)
            return quickErf(a);
        else
            return erfOf(a);
    default: // Highway's tanh is sound apart from NaN, and several times as fast for float32.
        if constexpr (std::is_same_v<T, float>)
            return hn::IfThenElse(hn::IsNaN(a), a, hn::Tanh(Tag<T>(), hn::IfThenZeroElse(hn::IsNaN(a), a)));
        else
            return tanhOf(a);
    }
}

template <typename T, Function Which>
void mathRun(const Inputs& inputs, void* output, std::int64_t count) {
    transform(static_cast<const T*>(inputs[0]), static_cast<const T*>(inputs[Which == Function::Power ? 1 : 0]),
              static_cast<T*>(output), count,
              [](Vector<T> a, Vector<T> b) HWY_ATTR { return evaluate<T, Which>(a, b); });
}

template <typename T>
Run mathRunFor(Function function) {
    switch (function) {
    case Function::Exp: return mathRun<T, Function::Exp>;
    case Function::Log: return mathRun<T, Function::Log>;
    case Function::Sin: return mathRun<T, Function::Sin>;
    case Function::Cos: return mathRun<T, Function::Cos>;
    case Function::Tanh: return mathRun<T, Function::Tanh>;
    case Function::Sigmoid: return mathRun<T, Function::Sigmoid>;
    case Function::Erf: return mathRun<T, Function::Erf>;
    case Function::Power: return mathRun<T, Function::Power>;
    default: return nullptr;
    }
}

Run chooseMathRun(Function function, Scalar type) {
    return type == Scalar::Float32   ? mathRunFor<float>(function)
           : type == Scalar::Float64 ? mathRunFor<double>(function)
                                     : nullptr;
}

template <typename T>
void softmaxLine(const T* input, T* output, std::int64_t count, bool logarithm) {
    const Tag<T> d;
    constexpr std::int64_t lanes = hn::MaxLanes(d);
    const std::int64_t whole = count / lanes * lanes;

    // A NaN may be passed over here: its exponential makes the sum NaN all the same.
    Vector<T> largest = hn::Set(d, input[count - 1]);
    for (std::int64_t done = 0; done < whole; done += lanes)
        largest = hn::Max(largest, hn::LoadU(d, input + done));
    for (std::int64_t done = whole; done < count; ++done)
        largest = hn::Max(largest, hn::Set(d, input[done]));
    largest = hn::MaxOfLanes(d, largest);

    std::size_t next = count * sizeof(T); // The next line most likely follows, and can come meanwhile.
    transform(input, input, output, count, [&](Vector<T> a, Vector<T>) HWY_ATTR {
        prefetchAll(input, 1, std::exchange(next, next + sizeof a));
        return expOf(hn::Sub(a, largest));
    });
    double sum = 0;
    for (std::int64_t done = 0; done < whole;) {
        Vector<T> part = hn::Zero(d);
        for (const std::int64_t end = std::min(whole, done + 64 * lanes); done < end; done += lanes)
            part = hn::Add(part, hn::LoadU(d, output + done));
        sum += hn::GetLane(hn::SumOfLanes(d, part));
    }
    for (std::int64_t done = whole; done < count; ++done)
        sum += output[done];

    const Vector<T> scale = hn::Set(d, static_cast<T>(logarithm ? std::log(sum) : 1 / sum));
    if (logarithm)
        transform(input, input, output, count,
                  [&](Vector<T> a, Vector<T>) HWY_ATTR { return hn::Sub(hn::Sub(a, largest), scale); });
    else
        transform<T>(output, output, output, count, [&](Vector<T> a, Vector<T>) HWY_ATTR { return hn::Mul(a, scale); });
}

void softmaxOf(Scalar type, const void* input, void* output, std::int64_t count, bool logarithm) {
    if (type == Scalar::Float32)
        softmaxLine(static_cast<const float*>(input), static_cast<float*>(output), count, logarithm);
    else
        softmaxLine(static_cast<const double*>(input), static_cast<double*>(output), count, logarithm);
}

} // namespace
} // namespace loupe::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::cpu::simd {
namespace {

HWY_EXPORT(chooseMathRun);
HWY_EXPORT(softmaxOf);

} // namespace

Run mathRunOf(kernel::Function function, Scalar type) {
    return HWY_DYNAMIC_DISPATCH(chooseMathRun)(function, type);
}

void softmax(Scalar type, const void* input, void* output, std::int64_t count, bool logarithm) {
    HWY_DYNAMIC_DISPATCH(softmaxOf)(type, input, output, count, logarithm);
}

} // namespace loupe::cpu::simd
#endif
