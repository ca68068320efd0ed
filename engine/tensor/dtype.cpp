#include "engine/tensor/dtype.h"

namespace loupe {

DType DType::text(Scalar encoding, std::int64_t bytes) {
    DType type(encoding);
    type.m_size = bytes;
    return type;
}

std::optional<DType> DType::named(std::string_view name) {
    for (std::size_t index = 0; index <= static_cast<std::size_t>(Scalar::Complex128); ++index)
        if (traits[index].name == name)
            return static_cast<Scalar>(index);
    return std::nullopt;
}

DType DType::bigEndian(bool big) const {
    DType type = *this;
    type.m_byteSwapped = big && wordSize() > 1;
    return type;
}

Scalar realTypeOf(Scalar type) {
    switch (type) {
    case Scalar::Complex32: return Scalar::Float16;
    case Scalar::Complex64: return Scalar::Float32;
    case Scalar::Complex128: return Scalar::Float64;
    default: return type;
    }
}

} // namespace loupe
