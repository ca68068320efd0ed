#pragma once

#include <cstdint>
#include <vector>

namespace loupe {

struct Collection;

/// What a tensor is for, as far as names and shapes tell. It decides which rules apply.
enum class Role : std::uint8_t {
    Data,      ///< No part of a model, or not of floats. Any finite value is fine.
    State,     ///< An optimizer's, in which what was never updated is zero.
    Vector,    ///< A bias, a gain, or a running statistic.
    Matrix,    ///< With two axes or more, and a name that does not say whether it was learnt.
    Weight,    ///< A matrix that was.
    Embedding, ///< A weight with a row for each token, of which those for padding may be zero.
};

std::vector<Role> rolesIn(const Collection& file);

} // namespace loupe
