#pragma once

#include "engine/tensor/dtype.h"

namespace loupe::script {

/// What an integer does to the floating-point type that it meets.
enum class IntegerRule : std::uint8_t {
    WidenFloats, ///< NumPy: int32 with float32 is float64.
    FollowFloats,
};

/// The least type that holds both.
Scalar promoted(Scalar a, Scalar b, IntegerRule integers);

/// The complex type whose halves hold `real`.
Scalar complexTypeOf(Scalar real);

/// The type of a plain number, given the library's default for floats.
Scalar defaultType(TypeClass typeClass, Scalar floats);

/// An operand of a `weak` kind, such as a plain number, counts only if it is of a higher class.
Scalar promotedWeakly(Scalar strong, Scalar weak);

} // namespace loupe::script
