#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// The sparse layouts of PyTorch, which cover MATLAB's, with their batch axes, blocks and dense trailing axes.
struct SparseParts {
    enum class Kind : std::uint8_t { Coordinates, CompressedRows, CompressedColumns };

    Kind kind;
    bool blocked;
    Shape shape;
    Tensor values;
    Tensor indices;
    std::optional<Tensor> starts; ///< Where each row or column starts in `indices`, for the compressed kinds.

    std::vector<NamedTensor> named() const;
};

/// The dense tensor, in which repeated indices add up. Only its stored elements ever take memory, once it is read.
Tensor densified(SparseParts parts);

} // namespace loupe
