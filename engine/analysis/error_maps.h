#pragma once

#include "engine/tensor/tensor.h"

/// Tensors that show where two others differ. They are computed as they are read, and take no memory.
namespace loupe {

/// B − A, for numbers of one shape. It is 0 where both are NaN, or the same infinity.
Tensor errorOf(const Tensor& a, const Tensor& b);

/// Runs of elements that a quantized type encodes together. The last on an axis may be short.
struct Blocks {
    int axis;
    std::int64_t length;
};

/// For each block, the norm of its error as a share of its own norm in `original`.
Tensor errorPerBlock(const Tensor& original, const Tensor& quantized, Blocks blocks);

/// For each block, the share of its values that are zero in `quantized` alone.
Tensor zeroedPerBlock(const Tensor& original, const Tensor& quantized, Blocks blocks);

/// One of those two with each block's figure repeated for all its elements, so that it lines up with the tensor.
/// A short block is drawn out to the length of the others.
Tensor spreadOver(const Tensor& perBlock, Blocks blocks);

} // namespace loupe
