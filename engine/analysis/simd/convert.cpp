#include "engine/analysis/simd/convert.h"

#include "engine/platform/error.h"
#include "engine/tensor/small_floats.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/analysis/simd/convert.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// `convert(d, bits)` turns a vector of stored values, each widened to 32 bits, into floats.
template <typename Stored, typename Convert>
void convertEach(const std::byte* from, std::size_t count, float* to, const Convert& convert) {
    const auto* stored = reinterpret_cast<const Stored*>(from);
    const auto run = [&](auto d, std::size_t index) HWY_ATTR {
        const hn::Rebind<Stored, decltype(d)> narrow;
        const hn::RebindToSigned<decltype(d)> wide;
        for (; index + hn::Lanes(d) <= count; index += hn::Lanes(d))
            hn::StoreU(convert(d, hn::PromoteTo(wide, hn::LoadU(narrow, stored + index))), d, to + index);
        return index;
    };
    run(hn::CappedTag<float, 1>(), run(hn::ScalableTag<float>(), 0));
}

/// Highway's own conversion makes infinities and NaN finite on targets without hardware for float16.
template <class D, class V>
hn::Vec<D> float16FromBits(D d, V bits) {
    const hn::RebindToSigned<D> di;
    const V magnitude = hn::And(bits, hn::Set(di, 0x7fff));
    const V rebias = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7bff)), hn::Set(di, (255 - 31) << 23),
                                    hn::Set(di, (127 - 15) << 23));
    const auto normal = hn::BitCast(d, hn::Add(hn::ShiftLeft<13>(magnitude), rebias));
    const auto subnormal = hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-24F));
    const auto value = hn::IfThenElse(hn::RebindMask(d, hn::Lt(magnitude, hn::Set(di, 0x400))), subnormal, normal);
    return hn::Or(value, hn::BitCast(d, hn::ShiftLeft<16>(hn::Xor(bits, magnitude))));
}

void convertToFloats(Scalar type, const std::byte* from, std::size_t count, float* to) {
    const auto integer = [](auto d, auto bits) HWY_ATTR { return hn::ConvertTo(d, bits); };
    switch (type) {
    case Scalar::Int8: return convertEach<std::int8_t>(from, count, to, integer);
    case Scalar::UInt8: return convertEach<std::uint8_t>(from, count, to, integer);
    case Scalar::Int16: return convertEach<std::int16_t>(from, count, to, integer);
    case Scalar::UInt16: return convertEach<std::uint16_t>(from, count, to, integer);
    case Scalar::Bool:
        return convertEach<std::uint8_t>(from, count, to, [](auto d, auto bits) HWY_ATTR {
            return hn::Min(hn::ConvertTo(d, bits), hn::Set(d, 1.0F));
        });
    case Scalar::BFloat16:
        return convertEach<std::uint16_t>(
            from, count, to, [](auto d, auto bits) HWY_ATTR { return hn::BitCast(d, hn::ShiftLeft<16>(bits)); });
    case Scalar::Float16:
        return convertEach<std::uint16_t>(from, count, to,
                                          [](auto d, auto bits) HWY_ATTR { return float16FromBits(d, bits); });
    default:
        return convertEach<std::uint8_t>(from, count, to,
                                         [table = float8Values(type).data()](auto d, auto bits)
                                             HWY_ATTR { return hn::GatherIndex(d, table, bits); });
    }
}

// The compiler vectorises these plain loops for each target.
template <typename Stored>
void widen(const std::byte* from, std::size_t count, double* to) {
    for (std::size_t index = 0; index < count; ++index)
        to[index] = static_cast<double>(load<Stored>(from + index * sizeof(Stored)));
}

template <typename Component>
void takeParts(const Component* pairs, std::size_t count, ComplexPart part, double* to) {
    for (std::size_t index = 0; index < count; ++index)
        to[index] = realPart({pairs[2 * index], pairs[2 * index + 1]}, part);
}

void convertToDoubles(Scalar type, ComplexPart part, const std::byte* from, std::size_t count, double* to) {
    switch (type) {
    case Scalar::Int32: return widen<std::int32_t>(from, count, to);
    case Scalar::UInt32: return widen<std::uint32_t>(from, count, to);
    case Scalar::Int64: return widen<std::int64_t>(from, count, to);
    case Scalar::UInt64: return widen<std::uint64_t>(from, count, to);
    case Scalar::Ticks:
        widen<std::int64_t>(from, count, to);
        for (std::size_t index = 0; index < count; ++index)
            if (load<std::int64_t>(from + index * sizeof(std::int64_t)) == notATime)
                to[index] = std::numeric_limits<double>::quiet_NaN();
        return;
    case Scalar::Complex64: return takeParts(reinterpret_cast<const float*>(from), count, part, to);
    case Scalar::Complex128: return takeParts(reinterpret_cast<const double*>(from), count, part, to);
    case Scalar::Complex32: {
        Scratch scratch;
        return takeParts(asFloats(Scalar::Float16, {from, count * 4}, scratch).data(), count, part, to);
    }
    default: {
        Scratch scratch;
        const auto floats = asFloats(type, {from, count * DType(type).size()}, scratch);
        return widen<float>(std::as_bytes(floats).data(), count, to);
    }
    }
}

} // namespace
} // namespace loupe::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::simd {
namespace {

HWY_EXPORT(convertToFloats);
HWY_EXPORT(convertToDoubles);

std::int64_t numbersIn(Scalar scalar, ByteView elements) {
    const DType type(scalar);
    if (type.typeClass() == TypeClass::Text)
        fail("text has no numeric values");
    return std::ssize(elements) / type.size();
}

} // namespace

bool fitsFloat(Scalar type) {
    return type == Scalar::Float32 || DType(type).size() <= 2;
}

std::span<const float> asFloats(Scalar type, ByteView elements, Scratch& scratch) {
    const std::int64_t count = numbersIn(type, elements);
    if (type == Scalar::Float32)
        return {reinterpret_cast<const float*>(elements.data()), static_cast<std::size_t>(count)};
    const std::span<float> floats = scratch.take<float>(count);
    HWY_DYNAMIC_DISPATCH(convertToFloats)(type, elements.data(), floats.size(), floats.data());
    return floats;
}

std::span<const double> asDoubles(Scalar type, ComplexPart part, ByteView elements, Scratch& scratch) {
    const std::int64_t count = numbersIn(type, elements);
    if (type == Scalar::Float64)
        return {reinterpret_cast<const double*>(elements.data()), static_cast<std::size_t>(count)};
    const std::span<double> doubles = scratch.take<double>(count);
    HWY_DYNAMIC_DISPATCH(convertToDoubles)(type, part, elements.data(), doubles.size(), doubles.data());
    return doubles;
}

} // namespace loupe::simd
#endif
