#pragma once

#include "engine/collection/collection.h"

/// What the two kinds of MATLAB file have in common.
namespace loupe::matlab {

enum class Version : std::uint8_t { None, Five, SevenPointThree };

/// From the first bytes of a file.
Version versionOf(std::string_view head);

/// The line with which MATLAB says what wrote the file, and when.
std::string_view descriptionIn(std::string_view head);

/// A char array, given in column-major order, as strings that run along its second axis. Surrogate pairs are joined.
Tensor stringsOf(std::u32string_view characters, const Shape& size);

/// `values` has one axis, and may be longer than the last of `columnStarts`.
TensorEntry sparseMatrix(Shape size, const Tensor& values, const Tensor& rows, const Tensor& columnStarts);

std::string whyNotRead(std::string_view className);

} // namespace loupe::matlab
