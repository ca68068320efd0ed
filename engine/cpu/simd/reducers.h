#pragma once

#include "engine/kernel/kernels.h"

namespace loupe::cpu::simd {

/// The running results for some outputs.
struct Totals {
    void* values;
    std::int64_t* positions; ///< For ArgMin and ArgMax.
    const double* centres;   ///< For SquaredDeviation.
};

/// Rows of packed elements, `pitch` bytes apart, whose positions among the reduced elements start at `first`.
struct Block {
    const std::byte* data;
    std::int64_t pitch;
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t first;
};

struct Reducer {
    Scalar inputType;
    Scalar totalType;
    void (*start)(Totals totals, std::int64_t count);
    void (*addRows)(const Block& block, Totals totals);    ///< Each row to a total.
    void (*addColumns)(const Block& block, Totals totals); ///< Each column to a total.
    void (*merge)(Totals later, Totals totals, std::int64_t count);
};

/// Sums and products are kept in 64 bits.
Reducer reducerOf(kernel::Reduction reduction, Scalar type);

} // namespace loupe::cpu::simd
