#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/tensor/sharing/relation.h"

namespace loupe {

class Job;
class Tensor;

/// For each tensor, the first in the list that is the very same view, with the same values. Null stands for itself.
std::vector<std::size_t> firstIdentical(std::span<const Tensor* const> tensors);

/// What the views of one storage make of it.
struct StorageUse {
    enum class Sharing : std::uint8_t { None, Tied, Overlapping };

    std::vector<Sharing> sharing; ///< For each view: whether another has just the same elements, or some of them.

    /// Exact, unless strides of no common pattern cut it into millions of runs: then at least this.
    std::int64_t unusedBytes = 0;
};

StorageUse storageUse(std::span<const Tensor* const> views, const Job& job);

/// Calls `visit` with the numbers of each two views of one storage that have a byte in common, or whose strides take
/// too much work to rule that out. Returns false if it stopped early: because `visit` did, or after millions of tests.
bool forEachOverlap(std::span<const Tensor* const> views, const Job& job,
                    const std::function<bool(std::size_t, std::size_t)>& visit);

} // namespace loupe
