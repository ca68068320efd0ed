#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// value = (stored − zero point) · scale, with one pair for the whole tensor or one for each position along `axis`.
struct AffineQuantization {
    Tensor scales;
    Tensor zeroPoints;
    std::optional<int> axis;
};

/// A float32 tensor that decodes `stored` a piece at a time, when it is read.
Tensor dequantized(const Tensor& stored, AffineQuantization quantization);

} // namespace loupe
