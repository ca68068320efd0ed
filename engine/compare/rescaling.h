#pragma once

#include "engine/analysis/difference.h"

/// AWQ and SmoothQuant multiply a weight's columns before they quantize it, and divide the rows or the norm that feed
/// those. The model computes the same, though no tensor is near its original.
namespace loupe {

/// The relative error that is left when each row and column of B is scaled to fit A. Empty unless that explains much
/// more of the difference than one factor for the whole matrix would, which is a fault and no method.
std::optional<double> errorOnceRescaled(const Tensor& a, const Tensor& b, const Difference& asTheyAre, const Job& job);

/// The same for a vector, such as a norm's gain, that was divided by what multiplied the columns of that matrix.
std::optional<double> errorOnceRescaled(const Tensor& a, const Tensor& b, const Tensor& matrixA, const Tensor& matrixB,
                                        const Job& job);

/// Smaller errors are usual for quantization alone.
bool mayBeRescaled(const Difference& asTheyAre);

} // namespace loupe
