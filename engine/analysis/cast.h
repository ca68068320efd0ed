#pragma once

#include "engine/tensor/tensor.h"

#include <atomic>

namespace loupe {

/// Counts the values that the new type could not hold, as they are read.
using Overflows = std::shared_ptr<std::atomic<std::int64_t>>;

/// A row-major tensor of another numeric type that is computed as it is read. Floats round to the nearest, and to an
/// integer towards zero. What lies beyond a type of integers becomes its nearest end, and NaN becomes 0.
/// A complex tensor can only become another.
Tensor castLazily(const Tensor& tensor, Scalar type, const Overflows& overflows);

} // namespace loupe
