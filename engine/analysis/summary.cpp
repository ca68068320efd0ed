#include "engine/analysis/summary.h"

#include "engine/analysis/simd/convert.h"
#include "engine/analysis/simd/sums.h"

#include <cmath>

namespace loupe {
namespace {

constexpr std::size_t blockBytes =
    16 << 10; // What is converted or sifted is still in the level 1 cache when it is summed.

int scaleExponent(double low, double high) {
    const double magnitude = std::max(-low, high);
    return magnitude > 1e120 || (magnitude < 1e-120 && magnitude > 0) ? std::ilogb(magnitude) : 0;
}

double timesPowerOfTwo(double value, int exponent) {
    return exponent == 0 ? value : std::ldexp(value, exponent);
}

std::optional<std::uint64_t> keyFlip(Scalar type) {
    if (type == Scalar::Int64 || type == Scalar::Ticks)
        return std::uint64_t{1} << 63;
    return type == Scalar::UInt64 ? std::optional<std::uint64_t>(0) : std::nullopt;
}

/// For one of the four float types that the kernel takes. Empty if a value is not finite.
std::optional<Summary> summarizeFinite(Scalar type, ByteView values) {
    const std::int64_t count = std::ssize(values) / DType(type).size();
    if (count == 0)
        return Summary();
    std::optional<simd::Sums> sums = simd::sumIfFinite(type, values);
    if (!sums)
        return std::nullopt;
    Summary summary{.finite = count, .zeros = sums->zeros, .low = sums->low, .high = sums->high};

    if (const int exponent = scaleExponent(sums->low, sums->high); exponent != 0) { // Only float64 goes that far.
        Scratch scratch;
        const std::span<double> scaled = scratch.take<double>(count);
        for (std::size_t index = 0; index < scaled.size(); ++index)
            scaled[index] = std::ldexp(load<double>(&values[index * sizeof(double)]), -exponent);
        sums = simd::sumIfFinite(type, std::as_bytes(scaled)).value_or(*sums);
    }
    const double meanOffset = sums->sum / static_cast<double>(count);
    summary.scaledMean = sums->shift + meanOffset;
    summary.scaledSquares = std::max(0.0, sums->squares - sums->sum * meanOffset);
    return summary;
}

template <typename T>
Summary summarizeNumbers(std::span<const T> numbers) {
    constexpr Scalar type = std::is_same_v<T, float> ? Scalar::Float32 : Scalar::Float64;
    if (const auto summary = summarizeFinite(type, std::as_bytes(numbers)))
        return *summary;
    Scratch scratch;
    const std::span<T> finite = scratch.take<T>(std::ssize(numbers));
    const simd::Kept kept = simd::keepFinite(numbers, finite.data());
    Summary summary = summarizeFinite(type, std::as_bytes(finite.first(kept.finite))).value_or(Summary());
    summary.nan = static_cast<std::int64_t>(kept.nan);
    summary.inf = std::ssize(numbers) - summary.finite - summary.nan;
    return summary;
}

Summary summarizeBlock(Scalar type, ComplexPart part, ByteView block) {
    if (type == Scalar::BFloat16 || type == Scalar::Float16)
        if (const auto summary = summarizeFinite(type, block))
            return *summary;
    Summary summary;
    simd::withNumbers(type, part, block, [&](auto numbers) { summary = summarizeNumbers(numbers); });
    if (const auto flip = keyFlip(type)) {
        for (std::size_t offset = 0; offset < block.size(); offset += sizeof(std::uint64_t)) {
            const std::uint64_t key = load<std::uint64_t>(&block[offset]) ^ *flip;
            const bool isNotATime = type == Scalar::Ticks && key == 0;
            summary.lowKey = std::min(summary.lowKey, isNotATime ? summary.lowKey : key);
            summary.highKey = std::max(summary.highKey, key);
        }
    }
    return summary;
}

} // namespace

Summary Summary::of(Scalar type, ComplexPart part, ByteView elements) {
    Summary summary;
    for (std::size_t first = 0; first < elements.size(); first += blockBytes)
        summary.merge(
            summarizeBlock(type, part, elements.subspan(first, std::min(blockBytes, elements.size() - first))));
    return summary;
}

Summary Summary::ofZeros(Scalar type, std::int64_t count) {
    const std::uint64_t key = keyFlip(type).value_or(0);
    return {.finite = count, .zeros = count, .low = 0, .high = 0, .lowKey = key, .highKey = key};
}

void Summary::merge(const Summary& other) {
    nan += other.nan;
    inf += other.inf;
    zeros += other.zeros;
    if (other.finite == 0)
        return;
    const int ownExponent = scaleExponent(low, high);
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    lowKey = std::min(lowKey, other.lowKey);
    highKey = std::max(highKey, other.highKey);

    const int ownStep = ownExponent - scaleExponent(low, high);
    const int otherStep = scaleExponent(other.low, other.high) - scaleExponent(low, high);
    const double ownMean = timesPowerOfTwo(scaledMean, ownStep);
    const double gap = timesPowerOfTwo(other.scaledMean, otherStep) - ownMean;
    const double share = static_cast<double>(other.finite) / static_cast<double>(finite + other.finite);
    scaledMean = ownMean + gap * share;
    scaledSquares = timesPowerOfTwo(scaledSquares, 2 * ownStep) + timesPowerOfTwo(other.scaledSquares, 2 * otherStep) +
                    static_cast<double>(finite) * share * gap * gap;
    finite += other.finite;
}

double Summary::mean() const {
    return std::clamp(timesPowerOfTwo(scaledMean, scaleExponent(low, high)), low, high);
}

double Summary::standardDeviation() const {
    const double deviation = std::sqrt(scaledSquares / static_cast<double>(finite));
    return std::min(timesPowerOfTwo(deviation, scaleExponent(low, high)), std::max(-low, high));
}

std::pair<Element, Element> Summary::extremes(const DType& type) const {
    if (type.scalar() == Scalar::UInt64)
        return {lowKey, highKey};
    if (const auto flip = keyFlip(type.scalar()))
        return {static_cast<std::int64_t>(lowKey ^ *flip), static_cast<std::int64_t>(highKey ^ *flip)};
    if (type.typeClass() == TypeClass::Bool || type.typeClass() == TypeClass::Integer)
        return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
    if (simd::fitsFloat(type.scalar()))
        return {static_cast<float>(low), static_cast<float>(high)};
    return {low, high};
}

} // namespace loupe
