#pragma once

#include "engine/tensor/layout.h"

namespace loupe {

class Tensor;

/// Elements of one size, somewhere in a storage.
struct Placement {
    Layout layout;
    std::int64_t itemSize = 1;

    Range extent() const { return layout.extent(itemSize); }
    Placement element(const Index& index) const { return {{{}, {}, layout.addressOf(index)}, itemSize}; }
    bool operator==(const Placement&) const = default;
};

Placement placementOf(const Tensor& tensor);

/// How two tensors stand to each other. The first four are those of one storage.
enum class Relation : std::uint8_t { SameElements, Overlapping, Disjoint, Undecided, CopyOnWrite, Independent };

/// Within one storage.
Relation relation(const Placement& a, const Placement& b);

/// Only for the thread that writes to them.
Relation relation(const Tensor& a, const Tensor& b);

/// The first few elements of `view`, in row-major order, that have a byte in common with `other` in the same storage.
/// It is quick at any size, and finds fewer where the strides take too much work.
std::vector<Index> indicesMeeting(const Placement& view, const Placement& other, std::size_t most);

} // namespace loupe
