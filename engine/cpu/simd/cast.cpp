#include "engine/cpu/simd/cast.h"

#include "engine/cpu/types.h"
#include "engine/kernel/kernels.h"
#include "engine/tensor/small_floats.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/cast.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::cpu::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename To, typename From>
HWY_INLINE To converted(From value) {
    if constexpr (isComplex<From> && !isComplex<To>) {
        return converted<To>(value.real());
    } else if constexpr (isComplex<To> && !isComplex<From>) {
        return To(static_cast<typename To::value_type>(value));
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        if (std::is_same_v<To, std::uint64_t> && value >= From(0x1p63) && value < From(0x1p64))
            return static_cast<To>(value);
        // What does not fit is undefined in C++, and the smallest integer on x86.
        using Signed = std::conditional_t<sizeof(To) == 8, std::int64_t, std::int32_t>;
        constexpr auto smallest = static_cast<From>(std::numeric_limits<Signed>::min());
        return static_cast<To>(static_cast<Signed>(std::abs(value) < -smallest ? value : smallest));
    } else {
        return static_cast<To>(value); // NOLINT(bugprone-signed-char-misuse): int8 is a number.
    }
}

template <typename From, typename To, typename Convert>
void convertEach(const void* from, void* to, std::int64_t count, const Convert& convert) {
    const From* HWY_RESTRICT source = static_cast<const From*>(from);
    To* HWY_RESTRICT target = static_cast<To*>(to);
    for (std::int64_t index = 0; index < count; ++index)
        target[index] = convert(source[index]);
}

template <typename From, typename To>
void convertEach(const void* from, void* to, std::int64_t count) {
    convertEach<From, To>(from, to, count, [](From value) HWY_ATTR { return converted<To>(value); });
}

// Without hardware for float16, Highway's own conversions get infinities, NaN and rounding wrong.
void widenHalves(const void* from, void* to, std::int64_t count) {
    const auto* halves = static_cast<const std::uint16_t*>(from);
    auto* floats = static_cast<float*>(to);
    std::int64_t done = 0;
#if HWY_TARGET <= HWY_AVX2
    const hn::ScalableTag<float> d;
    const hn::Rebind<hwy::float16_t, decltype(d)> narrow;
    for (constexpr std::int64_t lanes = hn::MaxLanes(d); done + lanes <= count; done += lanes)
        hn::StoreU(hn::PromoteTo(d, hn::LoadU(narrow, reinterpret_cast<const hwy::float16_t*>(halves + done))), d,
                   floats + done);
#endif
    convertEach<std::uint16_t, float>(halves + done, floats + done, count - done, float16ToFloat);
}

void narrowToHalves(const void* from, void* to, std::int64_t count) {
    const auto* floats = static_cast<const float*>(from);
    auto* halves = static_cast<std::uint16_t*>(to);
    std::int64_t done = 0;
#if HWY_TARGET <= HWY_AVX2
    const hn::ScalableTag<float> d;
    const hn::Rebind<hwy::float16_t, decltype(d)> narrow;
    for (constexpr std::int64_t lanes = hn::MaxLanes(d); done + lanes <= count; done += lanes)
        hn::StoreU(hn::DemoteTo(narrow, hn::LoadU(d, floats + done)), narrow,
                   reinterpret_cast<hwy::float16_t*>(halves + done));
#endif
    convertEach<float, std::uint16_t>(floats + done, halves + done, count - done, floatToFloat16);
}

/// From a type that is only stored to its compute type.
void widen(Scalar stored, const void* from, void* to, std::int64_t count) {
    switch (stored) {
    case Scalar::Int8: return convertEach<std::int8_t, std::int32_t>(from, to, count);
    case Scalar::Int16: return convertEach<std::int16_t, std::int32_t>(from, to, count);
    case Scalar::UInt16: return convertEach<std::uint16_t, std::int32_t>(from, to, count);
    case Scalar::UInt32: return convertEach<std::uint32_t, std::int64_t>(from, to, count);
    case Scalar::Ticks: return convertEach<std::int64_t, std::int64_t>(from, to, count);
    case Scalar::Float16: return widenHalves(from, to, count);
    case Scalar::Complex32: return widenHalves(from, to, 2 * count);
    case Scalar::BFloat16:
        return convertEach<std::uint16_t, float>(from, to, count,
                                                 [](std::uint16_t bits) HWY_ATTR { return bfloat16ToFloat(bits); });
    default:
        return convertEach<std::uint8_t, float>(
            from, to, count, [table = float8Values(stored)](std::uint8_t bits) HWY_ATTR { return table[bits]; });
    }
}

void narrow(Scalar stored, const void* from, void* to, std::int64_t count) {
    switch (stored) {
    case Scalar::Int8: return convertEach<std::int32_t, std::uint8_t>(from, to, count);
    case Scalar::Int16:
    case Scalar::UInt16: return convertEach<std::int32_t, std::uint16_t>(from, to, count);
    case Scalar::UInt32: return convertEach<std::int64_t, std::uint32_t>(from, to, count);
    case Scalar::Ticks: return convertEach<std::int64_t, std::int64_t>(from, to, count);
    case Scalar::Float16: return narrowToHalves(from, to, count);
    case Scalar::Complex32: return narrowToHalves(from, to, 2 * count);
    case Scalar::BFloat16:
        return convertEach<float, std::uint16_t>(from, to, count,
                                                 [](float value) HWY_ATTR { return floatToBfloat16(value); });
    default:
        return convertEach<float, std::uint8_t>(
            from, to, count, [stored](float value) HWY_ATTR { return floatToFloat8(stored, value); });
    }
}

void castComputed(Scalar fromType, const void* from, Scalar toType, void* to, std::int64_t count) {
    withComputeType(fromType, [&]<typename From>(From) HWY_ATTR {
        if (toType == Scalar::Bool)
            return convertEach<From, std::uint8_t>(from, to, count,
                                                   [](From value) HWY_ATTR { return value != From(0); });
        withComputeType(toType, [&]<typename To>(To) HWY_ATTR {
            if constexpr (std::is_same_v<From, std::uint8_t>) {
                if (fromType == Scalar::Bool) // Any byte but 0 is true.
                    return convertEach<From, To>(from, to, count,
                                                 [](From value) HWY_ATTR { return converted<To>(From(value != 0)); });
            }
            convertEach<From, To>(from, to, count);
        });
    });
}

void castInSteps(Scalar fromType, const void* from, Scalar toType, void* to, std::int64_t count) {
    const Scalar wideFrom = kernel::computeType(fromType);
    const Scalar wideTo = kernel::computeType(toType);
    if (wideFrom == fromType && wideTo == toType)
        return castComputed(fromType, from, toType, to, count);
    if (wideFrom == toType)
        return widen(fromType, from, to, count);
    if (wideTo == fromType)
        return narrow(toType, from, to, count);

    constexpr std::int64_t block = 512;
    const bool widens = wideFrom != fromType;
    const Scalar between = widens ? wideFrom : wideTo;
    HWY_ALIGN std::byte values[block * sizeof(std::int64_t)];
    for (std::int64_t done = 0; done < count; done += block) {
        const std::int64_t length = std::min(block, count - done);
        castInSteps(fromType, static_cast<const std::byte*>(from) + done * sizeOf(fromType), between, values, length);
        castInSteps(between, values, toType, static_cast<std::byte*>(to) + done * sizeOf(toType), length);
    }
}

} // namespace
} // namespace loupe::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::cpu::simd {
namespace {

HWY_EXPORT(castInSteps);

} // namespace

void cast(Scalar fromType, const void* from, Scalar toType, void* to, std::int64_t count) {
    if (fromType == toType)
        std::memcpy(to, from, count * sizeOf(toType));
    else
        HWY_DYNAMIC_DISPATCH(castInSteps)(fromType, from, toType, to, count);
}

} // namespace loupe::cpu::simd
#endif
