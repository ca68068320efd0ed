#pragma once

#include "engine/tensor/tensor.h"

namespace loupe::kernel {

/// Whether a kernel can work on its bytes as they are: in memory, aligned, and with nothing to decode.
bool isAddressable(const Tensor& tensor);

/// How a tensor that is not addressable is laid out afresh: with its axes in the same order, and a broadcast element
/// only once.
struct Packing {
    explicit Packing(const Tensor& tensor);

    Layout distinct; ///< The elements to read, in the order to write them.
    Layout packed;   ///< The tensor's shape, over what was written.
};

} // namespace loupe::kernel
