#include "engine/cpu/simd/reducers.h"

#include "engine/cpu/simd/prefetch.h"
#include "engine/cpu/types.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/reducers.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::cpu::simd::HWY_NAMESPACE {
namespace {

using kernel::Reduction;

template <typename T>
const T* rowOf(const Block& block, std::int64_t row) {
    return reinterpret_cast<const T*>(block.data + row * block.pitch);
}

// A rule has a Value and a Total, a `neutral` total, the `term` that a value stands for, and a way to `join` two terms.
// The terms of one block are joined as Lanes, which may be narrower than the Total, and so faster.

template <typename T, typename Wide>
struct Sum {
    using Value = T;
    using Lane = T;
    using Total = Wide;
    static constexpr Total neutral = 0;
    static Lane term(T value, double /*centre*/) { return value; }
    template <typename U>
    static U join(U a, U b) {
        return a + b;
    }
};

template <typename T>
struct Product {
    using Value = T;
    using Lane = T;
    using Total = T;
    static constexpr Total neutral = 1;
    static T term(T value, double /*centre*/) { return value; }
    static T join(T a, T b) { return a * b; }
};

template <typename T>
struct SquaredDeviation : Sum<double, double> {
    using Value = T;
    static double term(T value, double centre) { return (value - centre) * (value - centre); }
};

template <typename T, bool Largest>
constexpr T worst() {
    if constexpr (isComplex<T>)
        return {worst<typename T::value_type, Largest>(), worst<typename T::value_type, Largest>()};
    else if constexpr (std::is_floating_point_v<T>)
        return (Largest ? -1 : 1) * std::numeric_limits<T>::infinity();
    else
        return Largest ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

template <typename T, bool Largest>
struct Extreme {
    using Value = T;
    using Lane = T;
    using Total = T;
    static constexpr T neutral = worst<T, Largest>();
    static T term(T value, double /*centre*/) { return value; }
    static T join(T a, T b) { return extremeOf<Largest>(a, b); }
    static bool beats(T later, T earlier) {
        return (!isNan(earlier)) & ((Largest ? isLess(earlier, later) : isLess(later, earlier)) | isNan(later));
    }
};

/// Joins the packed values of each row in four vectors' worth of independent lanes, which the compiler keeps in
/// registers. Two rows side by side come from memory sooner than one after the other.
template <typename Rule, std::size_t Rows>
HWY_INLINE std::array<typename Rule::Total, Rows> fold(const Block& block, std::int64_t firstRow,
                                                       const double* centres) {
    using Lane = typename Rule::Lane;
    using Total = typename Rule::Total;
    constexpr std::int64_t width = isComplex<Lane> ? 1 : 4 * HWY_LANES(std::uint8_t) / sizeof(Lane);
    const std::int64_t count = block.columns;
    const std::int64_t whole = width > 1 && count >= 2 * width ? count / width * width : 0;
    const auto valuesOf = [&](std::size_t row) {
        return rowOf<typename Rule::Value>(block, firstRow + static_cast<std::int64_t>(row));
    };
    std::array<std::array<Lane, std::max<std::int64_t>(width, 1)>, Rows> allLanes;
    for (auto& lanes : allLanes)
        lanes.fill(static_cast<Lane>(Rule::neutral));
    for (std::int64_t done = 0; done < whole; done += width) {
#pragma GCC unroll 2
        for (std::size_t row = 0; row < Rows; ++row) {
            const auto* values = valuesOf(row) + done;
            const double centre = centres[row];
            if (prefetchingHelpsPlainReads())
                prefetchAhead(values, sizeof allLanes[row]);
#pragma omp simd
            for (std::int64_t lane = 0; lane < width; ++lane)
                allLanes[row][lane] = Rule::join(allLanes[row][lane], Rule::term(values[lane], centre));
        }
    }
    std::array<Total, Rows> totals;
    for (std::size_t row = 0; row < Rows; ++row) {
        const auto& lanes = allLanes[row];
        Total total = Rule::neutral;
        for (std::int64_t lane = 0; whole > 0 && lane < width / 4; ++lane)
            total = Rule::join(total, static_cast<Total>(Rule::join(
                                          Rule::join(lanes[lane], lanes[lane + width / 4]),
                                          Rule::join(lanes[lane + width / 2], lanes[lane + 3 * width / 4]))));
        for (std::int64_t done = whole; done < count; ++done)
            total = Rule::join(total, static_cast<Total>(Rule::term(valuesOf(row)[done], centres[row])));
        totals[row] = total;
    }
    return totals;
}

/// Calls `take(row, total)` for each row.
template <typename Rule>
HWY_INLINE void foldRows(const Block& block, const double* centres, const auto& take) {
    std::int64_t row = 0;
    if constexpr (std::is_same_v<typename Rule::Lane, float>) {
        for (; row + 2 <= block.rows; row += 2) {
            const auto [upper, lower] = fold<Rule, 2>(block, row, centres + row);
            take(row, upper);
            take(row + 1, lower);
        }
    }
    for (; row < block.rows; ++row)
        take(row, fold<Rule, 1>(block, row, centres + row).front());
}

template <typename Rule>
struct Folding {
    using Value = typename Rule::Value;
    using Total = typename Rule::Total;

    static void start(Totals totals, std::int64_t count) {
        std::fill_n(static_cast<Total*>(totals.values), count, Rule::neutral);
        std::fill_n(totals.positions, count, 0);
    }

    static void addRows(const Block& block, Totals totals) {
        auto* values = static_cast<Total*>(totals.values);
        foldRows<Rule>(block, totals.centres,
                       [&](std::int64_t row, Total total) { values[row] = Rule::join(values[row], total); });
    }

    static void addColumns(const Block& block, Totals totals) {
        auto* values = static_cast<Total*>(totals.values);
        const double* centres = totals.centres;
        const std::int64_t columns = block.columns;
        std::int64_t row = 0;
        for (; row + 4 <= block.rows; row += 4) { // Four rows for each visit to the totals.
            const Value* a = rowOf<Value>(block, row);
            const Value* b = rowOf<Value>(block, row + 1);
            const Value* c = rowOf<Value>(block, row + 2);
            const Value* d = rowOf<Value>(block, row + 3);
#pragma omp simd
            for (std::int64_t at = 0; at < columns; ++at) {
                const auto upper = Rule::join(Rule::term(a[at], centres[at]), Rule::term(b[at], centres[at]));
                const auto lower = Rule::join(Rule::term(c[at], centres[at]), Rule::term(d[at], centres[at]));
                values[at] = Rule::join(values[at], static_cast<Total>(Rule::join(upper, lower)));
            }
        }
        for (; row < block.rows; ++row) {
            const Value* a = rowOf<Value>(block, row);
#pragma omp simd
            for (std::int64_t at = 0; at < columns; ++at)
                values[at] = Rule::join(values[at], static_cast<Total>(Rule::term(a[at], centres[at])));
        }
    }

    static void merge(Totals later, Totals totals, std::int64_t count) {
        auto* values = static_cast<Total*>(totals.values);
        for (std::int64_t at = 0; at < count; ++at)
            values[at] = Rule::join(values[at], static_cast<const Total*>(later.values)[at]);
    }
};

/// Finds where the extremes are.
template <typename Rule>
struct Locating : Folding<Rule> {
    using T = typename Rule::Value;

    static std::int64_t firstOf(T sought, const T* values, std::int64_t count) {
        if (isNan(sought))
            return std::find_if(values, values + count, isNan<T>) - values;
        constexpr std::int64_t stretch = 64;
        std::int64_t start = 0;
        for (; start + stretch <= count; start += stretch) {
            int matches = 0;
            for (std::int64_t at = 0; at < stretch; ++at)
                matches |= values[start + at] == sought ? 1 : 0;
            if (matches != 0)
                break;
        }
        return std::find(values + start, values + count, sought) - values;
    }

    static void addRows(const Block& block, Totals totals) {
        auto* values = static_cast<T*>(totals.values);
        foldRows<Rule>(block, totals.centres, [&](std::int64_t row, T best) HWY_ATTR {
            if (Rule::beats(best, values[row])) {
                values[row] = best;
                totals.positions[row] = block.first + firstOf(best, rowOf<T>(block, row), block.columns);
            }
        });
    }

    static void addColumns(const Block& block, Totals totals) {
        auto* values = static_cast<T*>(totals.values);
        std::int64_t* positions = totals.positions;
        const std::int64_t columns = block.columns;
        for (std::int64_t row = 0; row < block.rows; ++row) {
            const T* a = rowOf<T>(block, row);
            const std::int64_t position = block.first + row;
#pragma omp simd
            for (std::int64_t at = 0; at < columns; ++at) {
                const bool better = Rule::beats(a[at], values[at]);
                values[at] = better ? a[at] : values[at];
                positions[at] = better ? position : positions[at];
            }
        }
    }

    static void merge(Totals later, Totals totals, std::int64_t count) {
        auto* values = static_cast<T*>(totals.values);
        for (std::int64_t at = 0; at < count; ++at) {
            if (const T value = static_cast<const T*>(later.values)[at]; Rule::beats(value, values[at])) {
                values[at] = value;
                totals.positions[at] = later.positions[at];
            }
        }
    }
};

template <typename Steps>
Reducer reducer(Scalar inputType, Scalar totalType) {
    return {inputType, totalType, Steps::start, Steps::addRows, Steps::addColumns, Steps::merge};
}

/// Integers are added and multiplied as unsigned, which gives the same bits and may wrap.
template <template <typename> typename Rule>
Reducer wideReducer(Scalar type) {
    switch (classOf(type)) {
    case TypeClass::Float: return reducer<Folding<Rule<double>>>(Scalar::Float64, Scalar::Float64);
    case TypeClass::Complex:
        return reducer<Folding<Rule<std::complex<double>>>>(Scalar::Complex128, Scalar::Complex128);
    default:
        return reducer<Folding<Rule<std::uint64_t>>>(type == Scalar::UInt64 ? type : Scalar::Int64,
                                                     type == Scalar::UInt64 ? type : Scalar::Int64);
    }
}

template <typename T>
using WideSum = Sum<T, T>;

Reducer chooseReducer(Reduction reduction, Scalar type) {
    const bool single = type == Scalar::Float32;
    switch (reduction) {
    case Reduction::Sum:
        return single ? reducer<Folding<Sum<float, double>>>(type, Scalar::Float64) : wideReducer<WideSum>(type);
    case Reduction::Product: return wideReducer<Product>(type);
    case Reduction::SquaredDeviation:
        return single ? reducer<Folding<SquaredDeviation<float>>>(type, Scalar::Float64)
                      : reducer<Folding<SquaredDeviation<double>>>(Scalar::Float64, Scalar::Float64);
    default:
        return withComputeType(type, [=]<typename T>(T) {
            switch (reduction) {
            case Reduction::Min: return reducer<Folding<Extreme<T, false>>>(type, type);
            case Reduction::Max: return reducer<Folding<Extreme<T, true>>>(type, type);
            case Reduction::ArgMin: return reducer<Locating<Extreme<T, false>>>(type, type);
            default: return reducer<Locating<Extreme<T, true>>>(type, type);
            }
        });
    }
}

} // namespace
} // namespace loupe::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::cpu::simd {
namespace {

HWY_EXPORT(chooseReducer);

} // namespace

Reducer reducerOf(kernel::Reduction reduction, Scalar type) {
    return HWY_DYNAMIC_DISPATCH(chooseReducer)(reduction, kernel::computeType(type));
}

} // namespace loupe::cpu::simd
#endif
