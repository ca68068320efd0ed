#pragma once

#include "engine/platform/memory.h"
#include "engine/tensor/element.h"

namespace loupe::simd {

/// Whether every value of a type is exact as a float.
bool fitsFloat(Scalar type);

/// Packed elements as numbers, in `scratch` unless they already are of that type.
std::span<const float> asFloats(Scalar type, ByteView elements, Scratch& scratch);
std::span<const double> asDoubles(Scalar type, ComplexPart part, ByteView elements, Scratch& scratch);

/// Calls `use` with the elements as floats if those are exact, and as doubles otherwise.
template <typename Use>
void withNumbers(Scalar type, ComplexPart part, ByteView elements, const Use& use) {
    Scratch scratch;
    if (fitsFloat(type))
        use(asFloats(type, elements, scratch));
    else
        use(asDoubles(type, part, elements, scratch));
}

} // namespace loupe::simd
