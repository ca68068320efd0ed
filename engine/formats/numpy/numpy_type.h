#pragma once

#include "engine/collection/collection.h"

namespace loupe {

/// One of NumPy's type strings, such as "<f4" or "<M8[ns]", taken apart.
struct NumpyType {
    explicit NumpyType(std::string_view code);

    /// By a name such as "bfloat16", which is how NumPy knows the types that other libraries add.
    static NumpyType named(std::string_view name);

    /// Throws the reason if values of this type cannot be decoded.
    DType decodable() const;

    std::string name; ///< Without the byte order.
    std::int64_t size = 0;
    std::optional<DType> type;
    std::string whyNot;
};

} // namespace loupe
