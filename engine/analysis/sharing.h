#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace loupe {

class Job;
class Tensor;

/// How two tensors of one storage stand to each other.
enum class Relation : std::uint8_t { SameElements, Overlapping, Disjoint, Undecided };

Relation relation(const Tensor& a, const Tensor& b);

/// For each tensor, the first in the list that is the very same view, with the same values. Null stands for itself.
std::vector<std::size_t> firstIdentical(std::span<const Tensor* const> tensors);

/// What the views of one storage make of it.
struct StorageUse {
    enum class Sharing : std::uint8_t { None, Tied, Overlapping };

    std::vector<Sharing> sharing; ///< For each view: whether another has just the same elements, or some of them.
    std::int64_t unusedBytes = 0; ///< Exact, unless the views are cut into millions of runs: then at least this.
};

StorageUse storageUse(std::span<const Tensor* const> views, const Job& job);

} // namespace loupe
