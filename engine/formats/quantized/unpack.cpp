#include "engine/formats/quantized/unpack.h"

#include "engine/platform/bytes.h"
#include "engine/tensor/element.h"
#include "engine/tensor/small_floats.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/formats/quantized/unpack.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::quantized::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, octet>;
using Wholes = hn::RebindToSigned<Floats>;
constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(Floats()));

template <typename Stored, typename Convert>
HWY_INLINE void convertEach(const std::byte* elements, std::int64_t count, float* HWY_RESTRICT out,
                            const Convert& convert) {
    for (std::int64_t at = 0; at < count; ++at)
        out[at] = static_cast<float>(convert(load<Stored>(elements + at * sizeof(Stored))));
}

/// Without a branch, so that a loop of it is vectorised.
HWY_INLINE float widened(std::uint32_t half) {
    const std::uint32_t magnitude = (half & 0x7fffU) << 13;
    const auto scaled = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
    return std::bit_cast<float>(scaled | (magnitude >= 0x7c00U << 13 ? 0x7f80'0000U : 0U) | (half & 0x8000U) << 16);
}

void convertRun(Scalar type, const std::byte* elements, std::int64_t count, float* out) {
    const auto same = [](auto value) HWY_ATTR { return value; };
    switch (type) {
    case Scalar::Float32: return convertEach<float>(elements, count, out, same);
    case Scalar::Int8: return convertEach<std::int8_t>(elements, count, out, same);
    case Scalar::UInt8: return convertEach<std::uint8_t>(elements, count, out, same);
    case Scalar::Int32: return convertEach<std::int32_t>(elements, count, out, same);
    case Scalar::Float16:
        return convertEach<std::uint16_t>(elements, count, out, [](auto bits) HWY_ATTR { return widened(bits); });
    case Scalar::BFloat16:
        return convertEach<std::uint16_t>(elements, count, out,
                                          [](auto bits) HWY_ATTR { return bfloat16ToFloat(bits); });
    default: break;
    }
    const DType own = type;
    if (own.typeClass() == TypeClass::Float && own.size() == 1)
        return convertEach<std::uint8_t>(
            elements, count, out, [table = float8Values(type).data()](auto bits) HWY_ATTR { return table[bits]; });
    for (std::int64_t at = 0; at < count; ++at)
        out[at] = static_cast<float>(toDouble(decodeElement(own, elements + at * own.size())));
}

template <bool FitsWord, bool HasLevels>
void unpackEach(const std::byte* bytes, std::int64_t octets, int bits, const CodeOrder& order, const float* levels,
                float* out) {
    const Wholes d;
    const auto mask = hn::Set(d, (1 << bits) - 1);
    for (std::int64_t lane = 0; lane < octet; lane += lanes) {
        const auto place = hn::Mul(hn::LoadU(d, &order[lane]), hn::Set(d, bits));
        const auto shift = FitsWord ? place : hn::And(place, hn::Set(d, 7));
        for (std::int64_t number = 0; number < octets; ++number) {
            const std::byte* own = bytes + number * bits;
            const auto words =
                FitsWord ? hn::Set(d, load<std::int32_t>(own))
                         : hn::GatherOffset(d, reinterpret_cast<const std::int32_t*>(own), hn::ShiftRight<3>(place));
            const hn::RebindToUnsigned<Wholes> u;
            const auto codes = hn::And(hn::BitCast(d, hn::Shr(hn::BitCast(u, words), hn::BitCast(u, shift))), mask);
            hn::StoreU(HasLevels ? hn::GatherIndex(Floats(), levels, codes) : hn::ConvertTo(Floats(), codes), Floats(),
                       out + number * octet + lane);
        }
    }
}

void unpackRun(const std::byte* bytes, std::int64_t octets, int bits, const CodeOrder& order, const float* levels,
               float* out) {
    const auto unpack = bits > 4 ? (levels ? unpackEach<false, true> : unpackEach<false, false>)
                                 : (levels ? unpackEach<true, true> : unpackEach<true, false>);
    unpack(bytes, octets, bits, order, levels, out);
}

void unpackWords(const std::uint32_t* low, const std::uint32_t* high, int shift, int bits, std::int64_t count,
                 float* HWY_RESTRICT out) {
    const std::uint32_t mask = (1U << bits) - 1;
    for (std::int64_t at = 0; at < count; ++at) // In two steps, since a shift by 32 is not defined.
        out[at] =
            static_cast<float>(static_cast<std::int32_t>((low[at] >> shift | high[at] << 1 << (31 - shift)) & mask));
}

void applyAffine(Affine groups, std::int64_t length, std::int64_t skipped, std::int64_t count,
                 float* HWY_RESTRICT values) {
    const auto [zeros, scales, biases] = groups;
    if (length == 1) {
        for (std::int64_t at = 0; at < count; ++at)
            values[at] = (values[at] - zeros[at]) * scales[at] + biases[at];
        return;
    }
    const Floats d;
    for (std::int64_t group = 0, at = 0; at < count; ++group) {
        const std::int64_t end = std::min(count, (group + 1) * length - skipped);
        const auto zero = hn::Set(d, zeros[group]);
        const auto scale = hn::Set(d, scales[group]);
        const auto bias = hn::Set(d, biases[group]);
        const auto apply = [&](float* own) HWY_ATTR {
            hn::StoreU(hn::MulAdd(hn::Sub(hn::LoadU(d, own), zero), scale, bias), d, own);
        };
        for (; at + lanes <= end; at += lanes)
            apply(values + at);
        if (at < end) { // By the same instructions, so that a value does not depend on where a read begins.
            std::array<float, lanes> rest{};
            std::copy(values + at, values + end, rest.begin());
            apply(rest.data());
            std::copy_n(rest.begin(), end - at, values + at);
            at = end;
        }
    }
}

} // namespace
} // namespace loupe::quantized::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::quantized {
namespace {

HWY_EXPORT(convertRun);
HWY_EXPORT(unpackRun);
HWY_EXPORT(unpackWords);
HWY_EXPORT(applyAffine);

} // namespace

void toFloats(Scalar type, const std::byte* elements, std::int64_t count, float* out) {
    HWY_DYNAMIC_DISPATCH(convertRun)(type, elements, count, out);
}

void unpackOctets(const std::byte* bytes, std::int64_t octets, int bits, const CodeOrder& order, const float* levels,
                  float* out) {
    HWY_DYNAMIC_DISPATCH(unpackRun)(bytes, octets, bits, order, levels, out);
}

void unpackAcross(const std::uint32_t* low, const std::uint32_t* high, int shift, int bits, std::int64_t count,
                  float* out) {
    HWY_DYNAMIC_DISPATCH(unpackWords)(low, high, shift, bits, count, out);
}

void applyToGroups(Affine groups, std::int64_t length, std::int64_t skipped, std::int64_t count, float* values) {
    HWY_DYNAMIC_DISPATCH(applyAffine)(groups, length, skipped, count, values);
}

} // namespace loupe::quantized
#endif
