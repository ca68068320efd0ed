#pragma once

#include "engine/analysis/difference.h"

namespace loupe {

/// How the elements of B must be rearranged to line up with those of A.
struct Transform {
    enum class Kind : std::uint8_t {
        None,
        Transpose,       ///< Of the last two axes.
        ReversedAxes,    ///< Of all, if there are more than two.
        InterleavedRows, ///< In each head, B alternates between the halves of A, as llama.cpp stores q and k.
        SplitRows,       ///< The opposite.
    };

    Kind kind = Kind::None;
    std::int64_t headRows = 0;

    bool permutesRows() const { return kind >= Kind::InterleavedRows; }

    /// B in the arrangement of A. It copies nothing.
    Tensor applyTo(const Tensor& b) const;

    /// The axis of A along which the last axis of B comes to lie.
    int lastAxisOfB(int rank) const;
};

struct Alignment {
    Transform transform;
    Difference difference;
};

/// Compares them as they are, unless a transform explains most of the error. Empty if no arrangement of B fits A.
std::optional<Alignment> align(const Tensor& a, const Tensor& b, Tolerance tolerance, const Job& job);

} // namespace loupe
