#pragma once

#include "engine/ops/elementwise.h"

/// Ops that work on each line along one axis, and keep the shape.
namespace loupe::ops {

/// Runs a kernel that works along the last axis along that one.
Tensor alongLines(const kernel::Attributes& attributes, const Tensor& tensor, int axis, Scalar type,
                  const AxisOrder& order = {});

Tensor cumulativeSum(const Tensor& tensor, int axis, Scalar type);
Tensor softmax(const Tensor& tensor, int axis, bool logarithm = false);

/// NaN is largest, and equal elements keep their order.
Tensor sort(const Tensor& tensor, int axis, bool descending = false, const AxisOrder& order = {});
Tensor argsort(const Tensor& tensor, int axis, bool descending = false);

} // namespace loupe::ops
