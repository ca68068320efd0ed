#pragma once

#include "engine/tensor/tensor.h"

#include <atomic>

namespace loupe {

/// Counts of the values that the new type could not hold, which grow as they are read.
struct CastLosses {
    std::atomic<std::int64_t> overflowed = 0;
    std::atomic<std::int64_t> zeroed = 0;
};

/// A row-major tensor of another numeric type that is computed as it is read. Floats round to the nearest, and to an
/// integer towards zero. What lies beyond a type of integers becomes its nearest end, and NaN becomes 0.
/// A complex tensor can only become another.
Tensor castLazily(const Tensor& tensor, Scalar type, const std::shared_ptr<CastLosses>& losses);

} // namespace loupe
