#pragma once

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
    DType(Scalar scalar); ///< In native byte order.

    static DType text(Scalar encoding, std::int64_t bytes);

    /// The type that has this name in NumPy, ml_dtypes and PyTorch.
    static std::optional<DType> named(std::string_view name);

    Scalar scalar() const { return m_scalar; }
    std::int64_t size() const { return m_size; }
    TypeClass typeClass() const;
    std::string_view name() const;

    /// The size of the unit that byte order applies to: half of a complex number, or one character.
    std::int64_t wordSize() const;
    bool byteSwapped() const { return m_byteSwapped; }
    DType bigEndian(bool big) const;

    bool operator==(const DType&) const = default;

private:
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
