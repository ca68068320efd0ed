#include "engine/analysis/cast.h"

#include "engine/analysis/simd/convert.h"
#include "engine/tensor/small_floats.h"
#include "engine/tensor/sources/computed_source.h"

#include <cmath>
#include <utility>

namespace loupe {
namespace {

/// Rounds to odd, so that rounding again to a narrower float gives what rounding once would.
float towardsNarrower(double value) {
    const auto nearest = static_cast<float>(value);
    const auto bits = std::bit_cast<std::uint32_t>(nearest);
    if (nearest == value || !std::isfinite(nearest) || bits % 2 == 1)
        return nearest;
    return std::bit_cast<float>(std::abs(value) > std::abs(nearest) ? bits + 1 : bits - 1);
}

template <typename Encode>
void encodeEach(std::span<const double> values, Bytes out, const Encode& encode) {
    for (std::size_t at = 0; at < values.size(); ++at)
        store(&out[at * sizeof(encode(0))], encode(values[at]));
}

struct Lost {
    std::int64_t overflowed = 0;
    std::int64_t zeroed = 0;
};

Lost toFloats(std::span<const double> values, Scalar type, Bytes out) {
    switch (type) {
    case Scalar::Float64: encodeEach(values, out, [](double x) { return x; }); return {};
    case Scalar::Float32: encodeEach(values, out, [](double x) { return static_cast<float>(x); }); break;
    case Scalar::Float16: encodeEach(values, out, [](double x) { return floatToFloat16(towardsNarrower(x)); }); break;
    case Scalar::BFloat16: encodeEach(values, out, [](double x) { return floatToBfloat16(towardsNarrower(x)); }); break;
    default: encodeEach(values, out, [type](double x) { return floatToFloat8(type, towardsNarrower(x)); });
    }
    Scratch scratch;
    const std::span<const float> results = simd::asFloats(type, out, scratch);
    Lost lost;
    for (std::size_t at = 0; at < values.size(); ++at) {
        lost.overflowed += static_cast<int>(std::isfinite(values[at])) & static_cast<int>(!std::isfinite(results[at]));
        lost.zeroed += static_cast<int>(values[at] != 0) & static_cast<int>(results[at] == 0);
    }
    return lost;
}

template <typename To, typename From>
Lost saturate(std::span<const From> values, Bytes out) {
    using Limits = std::numeric_limits<To>;
    Lost lost;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const From value = values[at];
        bool fits = false;
        if constexpr (std::is_integral_v<From>)
            fits = std::in_range<To>(value);
        else
            fits = std::trunc(value) >= Limits::min() && value < std::ldexp(1.0, Limits::digits);
        lost.overflowed += !fits;
        lost.zeroed += fits && value != 0 && static_cast<To>(value) == 0;
        const To end = value > 0 ? Limits::max() : value <= 0 ? Limits::min() : 0;
        store(&out[at * sizeof(To)], fits ? static_cast<To>(value) : end);
    }
    return lost;
}

template <typename From>
Lost toIntegers(std::span<const From> values, Scalar type, Bytes out) {
    switch (type) {
    case Scalar::Bool: std::ranges::transform(values, out.begin(), [](From x) { return std::byte{x != 0}; }); return {};
    case Scalar::Int8: return saturate<std::int8_t>(values, out);
    case Scalar::Int16: return saturate<std::int16_t>(values, out);
    case Scalar::Int32: return saturate<std::int32_t>(values, out);
    case Scalar::UInt8: return saturate<std::uint8_t>(values, out);
    case Scalar::UInt16: return saturate<std::uint16_t>(values, out);
    case Scalar::UInt32: return saturate<std::uint32_t>(values, out);
    case Scalar::UInt64: return saturate<std::uint64_t>(values, out);
    default: return saturate<std::int64_t>(values, out);
    }
}

template <typename T>
std::span<const T> viewOf(ByteView bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

Lost convert(Scalar from, ByteView elements, Scalar to, Bytes out) {
    if (from == to) {
        std::ranges::copy(elements, out.begin());
        return {};
    }
    if (!isInexact(to) && from == Scalar::UInt64)
        return toIntegers(viewOf<std::uint64_t>(elements), to, out);
    if (!isInexact(to) && (from == Scalar::Int64 || from == Scalar::Ticks))
        return toIntegers(viewOf<std::int64_t>(elements), to, out);
    Scratch scratch;
    const std::span<const double> values = simd::asDoubles(realTypeOf(from), ComplexPart::Real, elements, scratch);
    if (!isInexact(to))
        return toIntegers(values, to, out);
    if (classOf(to) != TypeClass::Complex || classOf(from) == TypeClass::Complex)
        return toFloats(values, realTypeOf(to), out);
    std::vector<double> pairs(2 * values.size());
    for (std::size_t at = 0; at < values.size(); ++at)
        pairs[2 * at] = values[at];
    return toFloats(pairs, realTypeOf(to), out);
}

} // namespace

Tensor castLazily(const Tensor& tensor, Scalar type, const std::shared_ptr<CastLosses>& losses) {
    return computedTensor(type, tensor.shape(), [=](std::int64_t first, Bytes out, const Job& job) {
        Scratch scratch;
        const Range run{first, first + std::ssize(out) / sizeOf(type)};
        const Lost lost = convert(tensor.scalar(), readRun(TensorReader(tensor, job), run, scratch), type, out);
        losses->overflowed += lost.overflowed;
        losses->zeroed += lost.zeroed;
    });
}

} // namespace loupe
