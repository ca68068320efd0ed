#pragma once

#include "engine/ops/elementwise.h"

/// Ops that slide a window over images [N, C, H, W].
namespace loupe::ops {

using kernel::Pooling;
using kernel::Window;

/// The filters are [O, C / groups, h, w], and give the window its size.
Tensor convolve(const Tensor& images, const Tensor& filters, Window window, std::int64_t groups, Scalar type);

/// What each element of `results` would be the sum of, in images of that `size`: the gradient of convolve's images.
Tensor convolveTransposed(const Tensor& results, const Tensor& filters, Window window, std::int64_t groups,
                          std::array<std::int64_t, 2> size, Scalar type);

/// How much more padding after `length` pixels lets one more window hang over the end, as "ceil mode" does. It is 0
/// unless that window starts before the padding there.
std::int64_t overhangOf(const kernel::WindowAxis& axis, std::int64_t length);

struct Pooled {
    Tensor values;
    Tensor positions; ///< For Max, the int64 place of each value within its plane.
};

/// The gradient of Max needs the positions.
Pooled pool(const Tensor& images, Pooling pooling, const Window& window, bool withPositions = true);

} // namespace loupe::ops
