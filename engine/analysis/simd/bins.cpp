#include "engine/analysis/simd/bins.h"

#include "engine/platform/memory.h"

#include <array>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/analysis/simd/bins.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
void count(std::span<const T> values, double low, double high, std::span<std::int64_t> bins) {
    const hn::ScalableTag<T> d;
    const hn::Rebind<std::int32_t, decltype(d)> dSlots;
    const std::size_t outside = bins.size();

    // Values are scaled first where their differences, or the reciprocals of those, could overflow.
    const double factor = !std::isfinite(high - low) ? 0.5 : high > low && high - low < 1e-290 ? 0x1p200 : 1.0;
    const double width = high * factor - low * factor;
    const double perUnit = std::min(static_cast<double>(bins.size()) / width, double{std::numeric_limits<T>::max()});
    const auto scale = hn::Set(d, static_cast<T>(perUnit));
    const auto vLow = hn::Set(d, static_cast<T>(low));
    const auto vHigh = hn::Set(d, static_cast<T>(high));
    const auto vFactor = hn::Set(d, static_cast<T>(factor));
    const auto start = hn::Mul(vLow, vFactor);
    const auto lastBin = hn::Set(d, static_cast<T>(outside - 1));
    const auto noBin = hn::Set(d, static_cast<T>(outside));

    // Neighbours often fall in one bin. With several tallies, an increment need not wait for the one before.
    constexpr std::size_t tallies = 8;
    Scratch tallyScratch;
    const auto tally = tallyScratch.take<std::uint32_t>(static_cast<std::int64_t>(tallies * (outside + 1)));
    std::ranges::fill(tally, 0);

    constexpr std::size_t blockSize = 1024;
    std::array<std::int32_t, blockSize> slots; // NOLINT(*-member-init): written before it is read.
    for (std::size_t first = 0; first < values.size(); first += blockSize) {
        const std::size_t size = std::min(blockSize, values.size() - first);
        for (std::size_t index = 0; index < size; index += hn::Lanes(d)) {
            const auto v = hn::LoadU(d, values.data() + first + index);
            const auto place = hn::Min(hn::Mul(hn::MulSub(v, vFactor, start), scale), lastBin);
            const auto bin = hn::IfThenElse(hn::And(hn::Ge(v, vLow), hn::Le(v, vHigh)), place, noBin);
            if constexpr (std::is_same_v<T, float>)
                hn::StoreU(hn::ConvertTo(dSlots, bin), dSlots, &slots[index]);
            else
                hn::StoreU(hn::DemoteTo(dSlots, bin), dSlots, &slots[index]);
        }
        std::size_t index = 0;
        for (; index + tallies <= size; index += tallies)
            for (std::size_t turn = 0; turn < tallies; ++turn)
                ++tally[slots[index + turn] * tallies + turn];
        for (; index < size; ++index)
            ++tally[slots[index] * tallies];
    }
    for (std::size_t slot = 0; slot < outside * tallies; ++slot)
        bins[slot / tallies] += tally[slot];
}

void countFloats(std::span<const float> values, double low, double high, std::span<std::int64_t> bins) {
    count(values, low, high, bins);
}

void countDoubles(std::span<const double> values, double low, double high, std::span<std::int64_t> bins) {
    count(values, low, high, bins);
}

} // namespace
} // namespace loupe::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::simd {

HWY_EXPORT(countFloats);
HWY_EXPORT(countDoubles);

void countIntoBins(std::span<const float> values, double low, double high, std::span<std::int64_t> bins) {
    HWY_DYNAMIC_DISPATCH(countFloats)(values, low, high, bins);
}

void countIntoBins(std::span<const double> values, double low, double high, std::span<std::int64_t> bins) {
    HWY_DYNAMIC_DISPATCH(countDoubles)(values, low, high, bins);
}

bool binsFitFloat(double low, double high) {
    const double magnitude = std::max(std::abs(low), std::abs(high));
    return magnitude < 1e30 && high - low > std::max(1e-30, magnitude * 1e-2);
}

} // namespace loupe::simd
#endif
