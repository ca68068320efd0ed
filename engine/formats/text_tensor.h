#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// Strings of any length as a row-major tensor in which each is as wide as the longest. That may take 256 MiB.
Tensor textTensor(std::span<const std::string> texts, Shape shape);

} // namespace loupe
