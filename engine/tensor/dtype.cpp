#include "engine/tensor/dtype.h"

#include <array>

namespace loupe {
namespace {

struct Traits {
    std::string_view name;
    std::int64_t size;
    TypeClass typeClass;
};

// In the order of Scalar.
constexpr auto traits = std::to_array<Traits>({
    {"bool", 1, TypeClass::Bool},
    {"int8", 1, TypeClass::Integer},
    {"int16", 2, TypeClass::Integer},
    {"int32", 4, TypeClass::Integer},
    {"int64", 8, TypeClass::Integer},
    {"uint8", 1, TypeClass::Integer},
    {"uint16", 2, TypeClass::Integer},
    {"uint32", 4, TypeClass::Integer},
    {"uint64", 8, TypeClass::Integer},
    {"float8_e4m3fn", 1, TypeClass::Float},
    {"float8_e4m3fnuz", 1, TypeClass::Float},
    {"float8_e5m2", 1, TypeClass::Float},
    {"float8_e5m2fnuz", 1, TypeClass::Float},
    {"float8_e8m0fnu", 1, TypeClass::Float},
    {"float16", 2, TypeClass::Float},
    {"bfloat16", 2, TypeClass::Float},
    {"float32", 4, TypeClass::Float},
    {"float64", 8, TypeClass::Float},
    {"complex32", 4, TypeClass::Complex},
    {"complex64", 8, TypeClass::Complex},
    {"complex128", 16, TypeClass::Complex},
    {"ticks", 8, TypeClass::Integer},
    {"string", 1, TypeClass::Text},
    {"string", 4, TypeClass::Text},
});
static_assert(traits.size() == static_cast<std::size_t>(Scalar::Utf32Text) + 1);

const Traits& traitsOf(Scalar scalar) {
    return traits[static_cast<std::size_t>(scalar)];
}

} // namespace

DType::DType(Scalar scalar) : m_size(traitsOf(scalar).size), m_scalar(scalar) {}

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

TypeClass DType::typeClass() const {
    return traitsOf(m_scalar).typeClass;
}

std::string_view DType::name() const {
    return traitsOf(m_scalar).name;
}

std::int64_t DType::wordSize() const {
    return traitsOf(m_scalar).size / (typeClass() == TypeClass::Complex ? 2 : 1);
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
