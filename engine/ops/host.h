#pragma once

#include "engine/tensor/tensor.h"

/// Reads of values, which copy them out: none hands out a way to write.
namespace loupe::ops {

/// In row-major order. Throws if they would not fit in memory.
std::vector<Element> elements(const Tensor& tensor);

/// Throws unless there is exactly one element.
Element item(const Tensor& tensor);

Integers integers(const Tensor& tensor);

} // namespace loupe::ops
