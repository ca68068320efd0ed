#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// What only the user can say about a file that has no header.
struct RawLayout {
    std::string dtype = "uint8";
    Shape shape = {-1}; ///< One length may be -1, for as many as the bytes hold.
    std::int64_t offset = 0;
    bool bigEndian = false;
};

/// Reads "4096,11008", "4096 × 11008" and the like.
Shape parseRawShape(std::string_view text);

/// The types that raw bytes can be read as.
std::vector<std::string_view> rawTypeNames();

/// A view of `bytes`, which is a whole file as one axis of uint8. Throws, saying why, if the layout does not fit.
Tensor rawView(const Tensor& bytes, const RawLayout& layout);

} // namespace loupe
