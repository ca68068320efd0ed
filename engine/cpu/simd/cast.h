#pragma once

#include "engine/tensor/dtype.h"

namespace loupe::cpu::simd {

/// Converts packed, aligned elements as the libraries do on x86: integers wrap, floats lose their fractions,
/// and a complex number gives its real part.
void cast(Scalar fromType, const void* from, Scalar toType, void* to, std::int64_t count);

} // namespace loupe::cpu::simd
