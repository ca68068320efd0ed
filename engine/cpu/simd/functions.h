#pragma once

#include "engine/kernel/kernels.h"

namespace loupe::cpu::simd {

using Inputs = std::array<const void*, 3>;

/// Applies a function to `count` packed elements of each input. The output may be one of the inputs.
using Run = void (*)(const Inputs& inputs, void* output, std::int64_t count);

/// For a compute type on which the function is defined.
Run runOf(kernel::Function function, Scalar type);

// What runOf chooses from, beside the simple loops. Each is null for a function that it does not have.
Run mathRunOf(kernel::Function function, Scalar type);
Run scalarRunOf(kernel::Function function, Scalar type);

/// For float32 and float64.
void softmax(Scalar type, const void* input, void* output, std::int64_t count, bool logarithm);

} // namespace loupe::cpu::simd
