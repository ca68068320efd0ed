#pragma once

#include "engine/reader/hdf5/library.h"
#include "engine/tensor/dtype.h"
#include "engine/tensor/layout.h"

namespace loupe::hdf5 {

/// What a writer calls the two members of the compound type that stands for a complex number.
struct ComplexNames {
    std::string_view real;
    std::string_view imaginary;
};

/// A part of a dataset's element that becomes one tensor. A type that is not a compound has a single one.
struct Member {
    enum class Access : std::uint8_t { AsStored, Converted, VariableText };

    Handle alone; ///< The type to have the library read this member as, without the others.
    std::string label;
    std::optional<DType> type;
    Access access = Access::AsStored;
    std::string whyNot; ///< If it has no type.
    std::string suffix; ///< Such as ".position.x".
    Layout within;      ///< Its place in a stored element, with the axes of the arrays that it lies in.
};

std::vector<Member> membersOf(const Handle& type, const ComplexNames& complex, int depth = 0);

} // namespace loupe::hdf5
