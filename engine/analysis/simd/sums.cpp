#include "engine/analysis/simd/sums.h"

#include "engine/tensor/small_floats.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/analysis/simd/sums.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using DoubleVector = hn::Vec<Doubles>;

// Each format says how to read one value, and how to load two vectors of them as doubles, in any order.
// 16-bit values need no shift: they have so few digits that their sums are exact wherever they could cancel.

struct BFloat16 {
    using Bits = std::uint16_t;
    static constexpr Bits infinity = 0x7f80;
    static constexpr bool shifted = false;
    static double value(Bits bits) { return bfloat16ToFloat(bits); }

    static HWY_INLINE void loadTwo(const Bits* bits, DoubleVector& a, DoubleVector& b) {
        const hn::Rebind<std::uint32_t, Doubles> dPairs;
        const hn::Rebind<float, Doubles> dFloats;
        const auto pairs = hn::LoadU(dPairs, reinterpret_cast<const std::uint32_t*>(bits));
        a = hn::PromoteTo(Doubles(), hn::BitCast(dFloats, hn::ShiftLeft<16>(pairs)));
        b = hn::PromoteTo(Doubles(), hn::BitCast(dFloats, hn::And(pairs, hn::Set(dPairs, 0xffff0000))));
    }
};

struct Float16 {
    using Bits = std::uint16_t;
    static constexpr Bits infinity = 0x7c00;
    static constexpr bool shifted = false;
    static double value(Bits bits) { return float16ToFloat(bits); }

    static HWY_INLINE void loadTwo(const Bits* bits, DoubleVector& a, DoubleVector& b) {
        const hn::Rebind<hwy::float16_t, Doubles> dHalves;
        const hn::Rebind<float, Doubles> dFloats;
        // Loaded as bits: on NEON, Highway 1.0 has two loads of a pair of halves, between which Clang cannot choose.
        const hn::Rebind<Bits, Doubles> dBits;
        const auto load = [&](const Bits* from) HWY_ATTR {
            return hn::PromoteTo(Doubles(), hn::PromoteTo(dFloats, hn::BitCast(dHalves, hn::LoadU(dBits, from))));
        };
        a = load(bits);
        b = load(bits + hn::Lanes(dBits));
    }
};

struct Float32 {
    using Bits = std::uint32_t;
    static constexpr Bits infinity = 0x7f800000;
    static constexpr bool shifted = true;
    static double value(Bits bits) { return std::bit_cast<float>(bits); }

    static HWY_INLINE void loadTwo(const Bits* bits, DoubleVector& a, DoubleVector& b) {
        const hn::Rebind<float, Doubles> dFloats;
        const auto* floats = reinterpret_cast<const float*>(bits);
        a = hn::PromoteTo(Doubles(), hn::LoadU(dFloats, floats));
        b = hn::PromoteTo(Doubles(), hn::LoadU(dFloats, floats + hn::Lanes(dFloats)));
    }
};

struct Float64 {
    using Bits = std::uint64_t;
    static constexpr Bits infinity = 0x7ff0000000000000;
    static constexpr bool shifted = true;
    static double value(Bits bits) { return std::bit_cast<double>(bits); }

    static HWY_INLINE void loadTwo(const Bits* bits, DoubleVector& a, DoubleVector& b) {
        const auto* doubles = reinterpret_cast<const double*>(bits);
        a = hn::LoadU(Doubles(), doubles);
        b = hn::LoadU(Doubles(), doubles + hn::Lanes(Doubles()));
    }
};

/// Three integer extremes of the raw bits give the range of any float format, and show NaN and infinities,
/// without a conversion and at the full width of a vector.
template <typename Bits>
struct BitRange {
    std::make_signed_t<Bits> signedHigh = std::numeric_limits<std::make_signed_t<Bits>>::min();
    Bits unsignedHigh = 0;
    Bits unsignedLow = std::numeric_limits<Bits>::max();
    std::size_t zeros = 0;
};

template <typename Format>
HWY_INLINE void accumulateTwo(const typename Format::Bits* bits, DoubleVector shift, DoubleVector& sumA,
                              DoubleVector& sumB, DoubleVector& squaresA, DoubleVector& squaresB) {
    DoubleVector a;
    DoubleVector b;
    Format::loadTwo(bits, a, b);
    if constexpr (Format::shifted) {
        a = hn::Sub(a, shift);
        b = hn::Sub(b, shift);
    }
    sumA = hn::Add(sumA, a);
    sumB = hn::Add(sumB, b);
    squaresA = hn::MulAdd(a, a, squaresA);
    squaresB = hn::MulAdd(b, b, squaresB);
}

template <typename Format>
std::optional<Sums> sumFormat(ByteView values) {
    using Bits = typename Format::Bits;
    constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    const auto* bits = reinterpret_cast<const Bits*>(values.data());
    const std::size_t count = values.size() / sizeof(Bits);

    Sums sums{.shift = Format::shifted ? Format::value(load<Bits>(bits)) : 0.0};
    BitRange<Bits> range;

    // One pass, so that the integer and the floating-point units work side by side.
    const hn::ScalableTag<Bits> dBits;
    const hn::RebindToSigned<decltype(dBits)> dSigned;
    auto signedHigh = hn::Set(dSigned, range.signedHigh);
    auto unsignedHigh = hn::Set(dBits, range.unsignedHigh);
    auto unsignedLow = hn::Set(dBits, range.unsignedLow);
    // Four chains of each sum, to cover the latency of an addition. Vectors cannot be array elements on SVE.
    const Doubles d;
    const std::size_t lanes = hn::Lanes(d);
    const DoubleVector shift = hn::Set(d, sums.shift);
    DoubleVector sum0 = hn::Zero(d), sum1 = sum0, sum2 = sum0, sum3 = sum0;
    DoubleVector squares0 = sum0, squares1 = sum0, squares2 = sum0, squares3 = sum0;
    std::size_t index = 0;
    for (; index + 4 * lanes <= count; index += 4 * lanes) {
        for (std::size_t within = 0; within < 4 * lanes; within += hn::Lanes(dBits)) {
            const auto v = hn::LoadU(dBits, bits + index + within);
            signedHigh = hn::Max(signedHigh, hn::BitCast(dSigned, v));
            unsignedHigh = hn::Max(unsignedHigh, v);
            unsignedLow = hn::Min(unsignedLow, v);
            range.zeros += hn::CountTrue(dBits, hn::Eq(hn::Add(v, v), hn::Zero(dBits))); // Doubling drops the sign.
        }
        accumulateTwo<Format>(bits + index, shift, sum0, sum1, squares0, squares1);
        accumulateTwo<Format>(bits + index + 2 * lanes, shift, sum2, sum3, squares2, squares3);
    }
    range = {hn::GetLane(hn::MaxOfLanes(dSigned, signedHigh)), hn::GetLane(hn::MaxOfLanes(dBits, unsignedHigh)),
             hn::GetLane(hn::MinOfLanes(dBits, unsignedLow)), range.zeros};
    sums.sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(sum0, sum1), hn::Add(sum2, sum3))));
    sums.squares = hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(squares0, squares1), hn::Add(squares2, squares3))));
    for (; index < count; ++index) {
        const auto own = load<Bits>(bits + index);
        range = {std::max(range.signedHigh, static_cast<std::make_signed_t<Bits>>(own)),
                 std::max(range.unsignedHigh, own), std::min(range.unsignedLow, own),
                 range.zeros + ((own | sign) == sign ? 1 : 0)};
        const double value = Format::value(own) - sums.shift;
        sums.sum += value;
        sums.squares += value * value;
    }

    const bool anyPositive = range.signedHigh >= 0;
    const auto highest = static_cast<Bits>(range.signedHigh);
    if ((anyPositive && highest >= Format::infinity) || range.unsignedHigh >= (sign | Format::infinity))
        return std::nullopt;
    sums.low = Format::value(range.unsignedHigh >= sign ? range.unsignedHigh : range.unsignedLow);
    sums.high = Format::value(anyPositive ? highest : range.unsignedLow);
    sums.zeros = static_cast<std::int64_t>(range.zeros);
    return sums;
}

std::optional<Sums> sumBlock(Scalar type, ByteView values) {
    switch (type) {
    case Scalar::BFloat16: return sumFormat<BFloat16>(values);
    case Scalar::Float16: return sumFormat<Float16>(values);
    case Scalar::Float32: return sumFormat<Float32>(values);
    default: return sumFormat<Float64>(values);
    }
}

template <class Format>
Squares squaresInFormat(ByteView earlier, ByteView now) {
    using Bits = typename Format::Bits;
    const auto* first = reinterpret_cast<const Bits*>(earlier.data());
    const auto* second = reinterpret_cast<const Bits*>(now.data());
    const std::size_t count = now.size() / sizeof(Bits);
    const Doubles d;
    auto earlier0 = hn::Zero(d), earlier1 = earlier0, change0 = earlier0, change1 = earlier0;
    std::size_t index = 0;
    for (; index + 2 * hn::Lanes(d) <= count; index += 2 * hn::Lanes(d)) {
        DoubleVector a0, a1, b0, b1;
        Format::loadTwo(first + index, a0, a1);
        Format::loadTwo(second + index, b0, b1);
        b0 = hn::Sub(b0, a0);
        b1 = hn::Sub(b1, a1);
        earlier0 = hn::MulAdd(a0, a0, earlier0);
        earlier1 = hn::MulAdd(a1, a1, earlier1);
        change0 = hn::MulAdd(b0, b0, change0);
        change1 = hn::MulAdd(b1, b1, change1);
    }
    Squares squares{hn::GetLane(hn::SumOfLanes(d, hn::Add(earlier0, earlier1))),
                    hn::GetLane(hn::SumOfLanes(d, hn::Add(change0, change1)))};
    for (; index < count; ++index) {
        const double a = Format::value(load<Bits>(first + index));
        const double change = Format::value(load<Bits>(second + index)) - a;
        squares += {a * a, change * change};
    }
    if constexpr (std::is_same_v<Format,
                                 Float16>) { // Without F16C, Highway widens NaN and infinities to finite numbers.
        Bits highest = 0;
        for (index = 0; index < count; ++index)
            highest = std::max<Bits>(highest, load<Bits>(first + index) & 0x7fff);
        if (highest >= Format::infinity)
            squares.ofEarlier = std::numeric_limits<double>::quiet_NaN();
    }
    return squares;
}

Squares squaresInBlock(Scalar type, ByteView earlier, ByteView now) {
    switch (type) {
    case Scalar::BFloat16: return squaresInFormat<BFloat16>(earlier, now);
    case Scalar::Float16: return squaresInFormat<Float16>(earlier, now);
    default: return squaresInFormat<Float32>(earlier, now);
    }
}

template <typename T>
Kept keep(std::span<const T> values, T* out) {
    Kept kept{};
    const auto run = [&](auto d, std::size_t index) HWY_ATTR {
        for (; index + hn::Lanes(d) <= values.size(); index += hn::Lanes(d)) {
            const auto v = hn::LoadU(d, values.data() + index);
            const auto finite = hn::IsFinite(v);
            hn::StoreU(hn::Compress(v, finite), d, out + kept.finite);
            kept.finite += hn::CountTrue(d, finite);
            kept.nan += hn::CountTrue(d, hn::IsNaN(v));
        }
        return index;
    };
    run(hn::CappedTag<T, 1>(), run(hn::ScalableTag<T>(), 0));
    return kept;
}

Kept keepFloats(std::span<const float> values, float* out) {
    return keep(values, out);
}

Kept keepDoubles(std::span<const double> values, double* out) {
    return keep(values, out);
}

} // namespace
} // namespace loupe::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::simd {

HWY_EXPORT(sumBlock);
HWY_EXPORT(squaresInBlock);
HWY_EXPORT(keepFloats);
HWY_EXPORT(keepDoubles);

std::optional<Sums> sumIfFinite(Scalar type, ByteView values) {
    return HWY_DYNAMIC_DISPATCH(sumBlock)(type, values);
}

Squares squaresOfChange(Scalar type, ByteView earlier, ByteView now) {
    return HWY_DYNAMIC_DISPATCH(squaresInBlock)(type, earlier, now);
}

Kept keepFinite(std::span<const float> values, float* out) {
    return HWY_DYNAMIC_DISPATCH(keepFloats)(values, out);
}

Kept keepFinite(std::span<const double> values, double* out) {
    return HWY_DYNAMIC_DISPATCH(keepDoubles)(values, out);
}

} // namespace loupe::simd
#endif
