#include "engine/analysis/simd/distance.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/analysis/simd/distance.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, typename T>
HWY_INLINE hn::Vec<D> loadWide(D d, const T* values) {
    if constexpr (std::is_same_v<T, double>)
        return hn::LoadU(d, values);
    else
        return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>(), values));
}

template <typename T>
Distance distanceOf(std::span<const T> first, std::span<const T> second, Tolerance tolerance) {
    Distance total;
    const auto run = [&](auto d, std::size_t index) HWY_ATTR {
        const auto relative = hn::Set(d, tolerance.relative);
        const auto absolute = hn::Set(d, tolerance.absolute);
        auto squaresA = hn::Zero(d), squaresB = squaresA, errors = squaresA, products = squaresA, largest = squaresA;
        std::size_t mismatches = 0;
        for (; index + hn::Lanes(d) <= first.size(); index += hn::Lanes(d)) {
            const auto a = loadWide(d, first.data() + index);
            const auto b = loadWide(d, second.data() + index);
            const auto error = hn::Abs(hn::Sub(a, b));
            squaresA = hn::MulAdd(a, a, squaresA);
            squaresB = hn::MulAdd(b, b, squaresB);
            errors = hn::MulAdd(error, error, errors);
            products = hn::MulAdd(a, b, products);
            largest = hn::Max(largest, error);
            mismatches += hn::CountTrue(d, hn::Gt(error, hn::MulAdd(relative, hn::Abs(b), absolute)));
        }
        total.squaresA += hn::GetLane(hn::SumOfLanes(d, squaresA));
        total.squaresB += hn::GetLane(hn::SumOfLanes(d, squaresB));
        total.squaredErrors += hn::GetLane(hn::SumOfLanes(d, errors));
        total.products += hn::GetLane(hn::SumOfLanes(d, products));
        total.largestError = HWY_MAX(total.largestError, hn::GetLane(hn::MaxOfLanes(d, largest)));
        total.mismatches += static_cast<std::int64_t>(mismatches);
        return index;
    };
    run(hn::CappedTag<double, 1>(), run(hn::ScalableTag<double>(), 0));
    return total;
}

Distance distanceOfFloats(std::span<const float> a, std::span<const float> b, Tolerance tolerance) {
    return distanceOf(a, b, tolerance);
}

Distance distanceOfDoubles(std::span<const double> a, std::span<const double> b, Tolerance tolerance) {
    return distanceOf(a, b, tolerance);
}

} // namespace
} // namespace loupe::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::simd {

HWY_EXPORT(distanceOfFloats);
HWY_EXPORT(distanceOfDoubles);

Distance distance(std::span<const float> a, std::span<const float> b, Tolerance tolerance) {
    return HWY_DYNAMIC_DISPATCH(distanceOfFloats)(a, b, tolerance);
}

Distance distance(std::span<const double> a, std::span<const double> b, Tolerance tolerance) {
    return HWY_DYNAMIC_DISPATCH(distanceOfDoubles)(a, b, tolerance);
}

} // namespace loupe::simd
#endif
