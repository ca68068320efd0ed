#pragma once

#include "engine/tensor/layout.h"

#include <functional>

namespace loupe {

/// The bytes that a view covers, whatever its shape, type and order of axes: a layout of single bytes, whose strides
/// descend to a last one of 1. The view must have elements.
Layout footprintOf(const Layout& layout, std::int64_t itemSize);

/// Calls `visit` with each run of the footprint's bytes within `range`. Runs may overlap.
void forEachRun(const Layout& footprint, Range range, const std::function<void(Range)>& visit);

struct Covered {
    std::int64_t bytes = 0;
    bool exact = true; ///< Otherwise the strides took too much work, and `bytes` may be too many.
};

/// How many bytes of `range` are in any of the footprints. Patterns that repeat are counted once, at any size.
Covered coveredBytes(std::span<const Layout> footprints, Range range);

/// The share that is covered of each of `bins` equal parts of a storage. It is 0 only where no byte is,
/// and an estimate for hundreds of footprints.
std::vector<float> coverageOf(std::span<const Layout> footprints, std::int64_t storageBytes, int bins);

/// Calls `visit` with the numbers of each two footprints that may overlap, for as long as it returns true. It leaves
/// out those that lie apart, in the storage or else within each row, as the columns of a matrix do.
/// Each footprint is paired with no more than `mostNeighbours` of those before it.
void forEachClosePair(std::span<const Layout> footprints, std::size_t mostNeighbours,
                      const std::function<bool(std::size_t, std::size_t)>& visit);

} // namespace loupe
