#pragma once

#include "engine/ops/elementwise.h"

/// Ops that slide a window over images [N, C, H, W].
namespace loupe::ops {

using kernel::Pooling;
using kernel::Window;

/// The filters are [O, C / groups, h, w], and give the window its size.
Tensor convolve(const Tensor& images, const Tensor& filters, Window window, std::int64_t groups, Scalar type);

struct Pooled {
    Tensor values;
    Tensor positions; ///< For Max, the int64 place of each value within its plane.
};

Pooled pool(const Tensor& images, Pooling pooling, const Window& window);

} // namespace loupe::ops
