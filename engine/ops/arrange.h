#pragma once

#include "engine/ops/elementwise.h"

/// Ops that lay elements out anew. Each result is row-major, in memory of its own.
namespace loupe::ops {

Tensor concatenate(const std::vector<Tensor>& parts, std::int64_t axis, Scalar type);
Tensor stack(std::vector<Tensor> parts, std::int64_t axis, Scalar type);

/// The shorter of the shape and `times` gets leading ones.
Tensor tile(const Tensor& tensor, Shape times);

/// Each slice along `axis` as often as `times` says: one count for all, or one for each.
Tensor repeat(const Tensor& tensor, int axis, const Integers& times);
Tensor roll(const Tensor& tensor, int axis, std::int64_t shift);

/// A negative width cuts off.
struct Margins {
    std::int64_t before = 0;
    std::int64_t after = 0;
};

/// Reflect leaves the edge itself out of the mirror image, and Symmetric keeps it.
enum class Border : std::uint8_t { Edge, Reflect, Symmetric, Wrap };

/// There are margins for each axis.
Tensor pad(const Tensor& tensor, const std::vector<Margins>& margins, const Tensor& value);
Tensor pad(const Tensor& tensor, const std::vector<Margins>& margins, Border border);

/// Zeros on the other side of the diagonal at `offset`, in the last two axes.
Tensor triangle(const Tensor& tensor, std::int64_t offset, bool upper);

/// A matrix with `values` on the diagonal at `offset`.
Tensor diagonalMatrix(const Tensor& values, std::int64_t offset);

/// A boolean last axis of length `depth`, true at each index. It is all false for one that is out of range.
Tensor oneHot(const Tensor& indices, std::int64_t depth);

} // namespace loupe::ops
