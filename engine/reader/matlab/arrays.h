#pragma once

#include "engine/collection/collection.h"

/// What the two kinds of MATLAB file have in common.
namespace loupe::matlab {

/// A char array, given in column-major order, as strings that run along its second axis. Surrogate pairs are joined.
Tensor stringsOf(std::u32string_view characters, const Shape& size);

/// `values` has one axis, and may be longer than the last of `columnStarts`.
TensorEntry sparseMatrix(Shape size, const Tensor& values, const Tensor& rows, const Tensor& columnStarts);

std::string whyNotRead(std::string_view className);

} // namespace loupe::matlab
