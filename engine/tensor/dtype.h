#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace loupe {

/// How the bytes of one element are read.
enum class Scalar : std::uint8_t {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float8E4M3FN,
    Float8E4M3FNUZ,
    Float8E5M2,
    Float8E5M2FNUZ,
    Float8E8M0FNU,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex32,
    Complex64,
    Complex128,
    Ticks,     ///< An int64 count of time units, or notATime.
    Utf8Text,  ///< Of a fixed width, padded with NULs.
    Utf32Text, ///< Likewise.
};

inline constexpr std::int64_t notATime = std::numeric_limits<std::int64_t>::min();

enum class TypeClass : std::uint8_t { Bool, Integer, Float, Complex, Text };

/// An element type, with its size and byte order.
class DType {
public:
    /// In native byte order.
    DType(Scalar scalar) : m_size(traitsOf(scalar).size), m_scalar(scalar) {}

    static DType text(Scalar encoding, std::int64_t bytes);

    /// The type that has this name in NumPy, ml_dtypes and PyTorch.
    static std::optional<DType> named(std::string_view name);

    Scalar scalar() const { return m_scalar; }
    std::int64_t size() const { return m_size; }
    TypeClass typeClass() const { return traitsOf(m_scalar).typeClass; }
    std::string_view name() const { return traitsOf(m_scalar).name; }

    /// The size of the unit that byte order applies to: half of a complex number, or one character.
    std::int64_t wordSize() const { return traitsOf(m_scalar).size / (typeClass() == TypeClass::Complex ? 2 : 1); }
    bool byteSwapped() const { return m_byteSwapped; }
    DType bigEndian(bool big) const;

    bool operator==(const DType&) const = default;

private:
    struct Traits {
        std::string_view name;
        std::int64_t size;
        TypeClass typeClass;
    };

    /// In the order of Scalar.
    static constexpr auto traits = std::to_array<Traits>({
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

    static const Traits& traitsOf(Scalar scalar) { return traits[static_cast<std::size_t>(scalar)]; }

    std::int64_t m_size;
    Scalar m_scalar;
    bool m_byteSwapped = false;
};

inline TypeClass classOf(Scalar type) {
    return DType(type).typeClass();
}

inline std::int64_t sizeOf(Scalar type) {
    return DType(type).size();
}

inline std::string_view nameOf(Scalar type) {
    return DType(type).name();
}

inline bool isUnsigned(Scalar type) {
    return type >= Scalar::UInt8 && type <= Scalar::UInt64;
}

/// Whether it is a floating-point or a complex type.
inline bool isInexact(Scalar type) {
    return classOf(type) == TypeClass::Float || classOf(type) == TypeClass::Complex;
}

/// The type of each half of a complex number. Any other type is its own.
Scalar realTypeOf(Scalar type);

} // namespace loupe
