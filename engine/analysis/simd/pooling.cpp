#include "engine/analysis/simd/pooling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/analysis/simd/pooling.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
constexpr T infinity = std::numeric_limits<T>::infinity();

/// One vector of columns, the slow way: what is not finite is marked and left out.
template <typename T>
HWY_NOINLINE void addMasked(Columns<T>& columns, const T* values, std::size_t rows, std::size_t column) {
    const hn::ScalableTag<T> d;
    const hn::RebindToUnsigned<decltype(d)> dBits;
    if (!std::exchange(columns.anyMissing, true)) {
        std::fill_n(columns.missing, columns.width + hn::Lanes(d), T{0});
        std::fill_n(columns.marks, columns.width + hn::Lanes(d), T{0});
    }
    const bool fresh = columns.rows == 0;
    const auto above = hn::Set(d, infinity<T>);
    const auto below = hn::Set(d, -infinity<T>);
    auto low = fresh ? above : hn::LoadU(d, columns.low + column);
    auto high = fresh ? below : hn::LoadU(d, columns.high + column);
    auto sum = fresh ? hn::Zero(d) : hn::LoadU(d, columns.sum + column);
    auto missing = hn::LoadU(d, columns.missing + column);
    auto marks = hn::LoadU(d, columns.marks + column);
    for (std::size_t row = 0; row < rows; ++row) {
        const auto v = hn::LoadU(d, values + row * columns.width + column);
        const auto finite = hn::IsFinite(v);
        low = hn::Min(low, hn::IfThenElse(finite, v, above));
        high = hn::Max(high, hn::IfThenElse(finite, v, below));
        sum = hn::Add(sum, hn::IfThenElseZero(finite, v));
        missing = hn::Add(missing, hn::IfThenZeroElse(finite, hn::Set(d, T{1})));
        const auto mark = [&](auto where, Cell::Mark bit) HWY_ATTR {
            marks = hn::Or(marks, hn::IfThenElseZero(where, hn::BitCast(d, hn::Set(dBits, bit))));
        };
        mark(hn::IsNaN(v), Cell::Nan);
        mark(hn::Eq(v, above), Cell::PositiveInfinity);
        mark(hn::Eq(v, below), Cell::NegativeInfinity);
    }
    hn::StoreU(low, d, columns.low + column);
    hn::StoreU(high, d, columns.high + column);
    hn::StoreU(sum, d, columns.sum + column);
    hn::StoreU(missing, d, columns.missing + column);
    hn::StoreU(marks, d, columns.marks + column);
}

// The last vector of a row runs on into the next row, or into slack. Those lanes land beyond `width`, unread.
template <typename T>
void add(Columns<T>& columns, std::span<const T> values) {
    const hn::ScalableTag<T> d;
    const std::size_t width = columns.width;
    const std::size_t rows = values.size() / width;
    const bool fresh = columns.rows == 0;
    T* const lows = columns.low;
    T* const highs = columns.high;
    T* const sums = columns.sum;
    for (std::size_t column = 0; column < width; column += hn::Lanes(d)) {
        const T* next = values.data() + column;
        auto low = hn::LoadU(d, next);
        auto high = low;
        auto sum = low;
        for (std::size_t row = 1; row < rows; ++row) {
            const auto v = hn::LoadU(d, next += width);
            low = hn::Min(low, v);
            high = hn::Max(high, v);
            sum = hn::Add(sum, v);
        }
        if (HWY_UNLIKELY(!hn::AllTrue(d, hn::IsFinite(sum)))) {
            addMasked(columns, values.data(), rows, column);
            continue;
        }
        if (!fresh) {
            low = hn::Min(low, hn::LoadU(d, lows + column));
            high = hn::Max(high, hn::LoadU(d, highs + column));
            sum = hn::Add(sum, hn::LoadU(d, sums + column));
        }
        hn::StoreU(low, d, lows + column);
        hn::StoreU(high, d, highs + column);
        hn::StoreU(sum, d, sums + column);
    }
    columns.rows += rows;
}

template <class D>
HWY_INLINE void foldInto(Cell& cell, D d, const Columns<hn::TFromD<D>>& columns, std::size_t begin, std::size_t end) {
    using T = hn::TFromD<D>;
    auto low = hn::Set(d, infinity<T>);
    auto high = hn::Set(d, -infinity<T>);
    auto sum = hn::Zero(d);
    for (std::size_t column = begin; column < end; column += hn::Lanes(d)) {
        const auto inside = hn::FirstN(d, std::min(end - column, hn::Lanes(d)));
        low = hn::Min(low, hn::IfThenElse(inside, hn::LoadU(d, columns.low + column), low));
        high = hn::Max(high, hn::IfThenElse(inside, hn::LoadU(d, columns.high + column), high));
        sum = hn::Add(sum, hn::IfThenElseZero(inside, hn::LoadU(d, columns.sum + column)));
    }

    auto finite = static_cast<double>(columns.rows * (end - begin));
    for (std::size_t column = begin; columns.anyMissing && column < end; ++column) {
        finite -= columns.missing[column];
        cell.marks |= load<std::uint8_t>(columns.marks + column);
    }
    if (finite == 0) // Highway's portable code gives a finite number as the least of infinities.
        return;
    cell.low = std::min<double>(cell.low, hn::GetLane(hn::MinOfLanes(d, low)));
    cell.high = std::max<double>(cell.high, hn::GetLane(hn::MaxOfLanes(d, high)));
    cell.mean += hn::GetLane(hn::SumOfLanes(d, sum));
    cell.finite += static_cast<float>(finite);
}

template <typename T>
void foldAll(Columns<T>& columns, CellRun cells) {
    const auto run = [&](auto d) HWY_ATTR {
        std::size_t end = cells.columnsPerCell - cells.skipped;
        std::ptrdiff_t offset = 0;
        for (std::size_t begin = 0; begin < columns.width; begin = std::exchange(end, end + cells.columnsPerCell)) {
            foldInto(cells.first[offset], d, columns, begin, std::min(end, columns.width));
            offset += cells.stride;
        }
    };
    // Summing across a wide vector costs more than a narrow cell holds.
    if (cells.columnsPerCell <= 2)
        run(hn::CappedTag<T, 1>());
    else if (cells.columnsPerCell <= 12)
        run(hn::CappedTag<T, 4>());
    else
        run(hn::ScalableTag<T>());
    columns.rows = 0;
    columns.anyMissing = false;
}

void addFloats(Columns<float>& columns, std::span<const float> values) {
    add(columns, values);
}

void addDoubles(Columns<double>& columns, std::span<const double> values) {
    add(columns, values);
}

void foldFloats(Columns<float>& columns, CellRun cells) {
    foldAll(columns, cells);
}

void foldDoubles(Columns<double>& columns, CellRun cells) {
    foldAll(columns, cells);
}

} // namespace
} // namespace loupe::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::simd {

HWY_EXPORT(addFloats);
HWY_EXPORT(addDoubles);
HWY_EXPORT(foldFloats);
HWY_EXPORT(foldDoubles);

void addRows(Columns<float>& columns, std::span<const float> values) {
    HWY_DYNAMIC_DISPATCH(addFloats)(columns, values);
}

void addRows(Columns<double>& columns, std::span<const double> values) {
    HWY_DYNAMIC_DISPATCH(addDoubles)(columns, values);
}

void fold(Columns<float>& columns, CellRun cells) {
    HWY_DYNAMIC_DISPATCH(foldFloats)(columns, cells);
}

void fold(Columns<double>& columns, CellRun cells) {
    HWY_DYNAMIC_DISPATCH(foldDoubles)(columns, cells);
}

} // namespace loupe::simd
#endif
