#pragma once

#include "engine/tensor/sources/computed_source.h"

namespace loupe {

/// A box of a tensor that was saved by itself, as each rank of a training run saves its own.
struct SavedPiece {
    Box box;
    std::function<Tensor(const Job&)> open; ///< Called when it is first read, from any thread.
};

/// A row-major tensor that streams its values from the pieces. Throws unless they cover each element just once.
Tensor assembledTensor(DType type, Shape shape, std::vector<SavedPiece> pieces, const Job& job);

} // namespace loupe
