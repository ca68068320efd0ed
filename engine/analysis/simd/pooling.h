#pragma once

#include "engine/analysis/cell.h"
#include "engine/platform/memory.h"

#include <utility>

namespace loupe::simd {

/// Rows of numbers are shrunk in two steps: first down each column, which is all vector work, and then across.
template <typename T>
struct Columns {
    explicit Columns(std::size_t columns) : width(columns) {
        constexpr std::size_t slack = Scratch::slackBytes / sizeof(T);
        const std::size_t stride = (width / slack + 2) * slack;
        T* next = scratch.take<T>(static_cast<std::int64_t>(5 * stride)).data();
        for (T** array : {&low, &high, &sum, &missing, &marks})
            *array = std::exchange(next, next + stride);
    }

    Scratch scratch;
    std::size_t width;
    std::size_t rows = 0; ///< Added since the last fold.
    T* low{};
    T* high{};
    T* sum{};
    T* missing{};            ///< How many were not finite.
    T* marks{};              ///< The bits of Cell::marks, in a T's bytes.
    bool anyMissing = false; ///< Until then, the last two hold nothing.
};

/// Where columns go. The first `skipped` columns of the first cell belong to someone else.
struct CellRun {
    Cell* first;
    std::ptrdiff_t stride;
    std::size_t columnsPerCell;
    std::size_t skipped;
};

/// `values` are whole rows, and lie in a Scratch.
void addRows(Columns<float>& columns, std::span<const float> values);
void addRows(Columns<double>& columns, std::span<const double> values);

/// Merges the columns into the cells, whose `mean` is a sum until the caller divides it, and empties them.
void fold(Columns<float>& columns, CellRun cells);
void fold(Columns<double>& columns, CellRun cells);

} // namespace loupe::simd
