#pragma once

#include "engine/ops/elementwise.h"

namespace loupe::ops {

using kernel::Reduction;

/// What every reduction takes, so that all have one rule for the shape of their result.
struct Over {
    std::optional<Axes> axes; ///< All, if none are given. An empty list reduces none.
    bool keepDims = false;

    Axes axesOf(const Tensor& tensor) const { return axes.value_or(allAxes(tensor.rank())); }
    std::int64_t countIn(const Tensor& tensor) const { return elementCount(lengthsOf(tensor.shape(), axesOf(tensor))); }

    /// From a result in which the reduced axes still have length 1.
    Tensor finished(const Tensor& kept) const { return keepDims ? kept : squeeze(kept, axesOf(kept)); }
};

/// Takes the elements as `type`, which is also that of the result, except that positions are int64.
Tensor reduce(Reduction reduction, const Tensor& tensor, const Over& over, Scalar type);
Tensor any(const Tensor& tensor, const Over& over = {});
Tensor all(const Tensor& tensor, const Over& over = {});
Tensor mean(const Tensor& tensor, const Over& over, Scalar type);

/// These divide by the count less `correction`. The result is of the real `type`.
Tensor variance(const Tensor& tensor, const Over& over, double correction, Scalar type);
Tensor standardDeviation(const Tensor& tensor, const Over& over, double correction, Scalar type);

/// (Σ |x|^p)^(1/p), of the real `type`. For p = 0 it counts what is not zero, and for ±∞ it is the largest or least
/// |x|.
Tensor vectorNorm(const Tensor& tensor, const Over& over, double p, Scalar type);

bool anyTrue(const Tensor& tensor);
bool hasNan(const Tensor& tensor);
bool allEqual(const Tensor& a, const Tensor& b, Scalar type);

} // namespace loupe::ops
