#include "engine/script/libraries/common/promotion.h"

#include "engine/platform/error.h"

#include <array>

namespace loupe::script {
namespace {

using enum Scalar;

Scalar promotedIntegers(Scalar a, Scalar b) {
    if (isUnsigned(a) == isUnsigned(b))
        return sizeOf(a) > sizeOf(b) ? a : b;
    if (isUnsigned(a))
        std::swap(a, b);
    if (sizeOf(a) > sizeOf(b))
        return a;
    return b == UInt8 ? Int16 : b == UInt16 ? Int32 : b == UInt32 ? Int64 : Float64;
}

} // namespace

Scalar promoted(Scalar a, Scalar b, IntegerRule integers) {
    if (classOf(a) > classOf(b))
        std::swap(a, b);
    if (classOf(b) == TypeClass::Text)
        fail("a tensor of text has no numbers to compute with");
    if (a == b || a == Bool)
        return b;
    if (!isInexact(b))
        return promotedIntegers(a, b);
    if (!isInexact(a) && (integers == IntegerRule::FollowFloats || 2 * sizeOf(a) <= sizeOf(realTypeOf(b))))
        return b;
    const std::int64_t bytes = std::max(isInexact(a) ? sizeOf(realTypeOf(a)) : 2 * sizeOf(a), sizeOf(realTypeOf(b)));
    const Scalar real = bytes <= 4 ? Float32 : Float64;
    return classOf(b) == TypeClass::Complex ? complexTypeOf(real) : real;
}

Scalar complexTypeOf(Scalar real) {
    return real == Float64 ? Complex128 : Complex64;
}

Scalar defaultType(TypeClass typeClass, Scalar floats) {
    return std::array{Bool, Int64, floats, complexTypeOf(floats)}.at(static_cast<std::size_t>(typeClass));
}

Scalar promotedWeakly(Scalar strong, Scalar weak) {
    if (classOf(weak) <= classOf(strong))
        return strong;
    return classOf(strong) == TypeClass::Float ? complexTypeOf(strong) : weak;
}

} // namespace loupe::script
