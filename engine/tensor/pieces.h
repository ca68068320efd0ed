#pragma once

#include "engine/tensor/layout.h"

namespace loupe {

/// A box of elements that follow one another in the row-major order of the whole.
struct Piece {
    Layout layout;
    std::int64_t first; ///< The position of its first element in the whole.
};

/// A layout cut into pieces of a bounded size, so that a tensor of any size is worked through in constant memory.
class Pieces {
public:
    Pieces(const Layout& whole, std::int64_t mostElements);

    std::int64_t count() const { return m_count; }
    Piece operator[](std::int64_t number) const;

    /// The piece that holds the element at that position.
    std::int64_t numberAt(std::int64_t position) const;

private:
    Layout m_whole;
    int m_axis = -1; ///< The axis that is cut; those inside it stay whole. None if one piece holds everything.
    std::int64_t m_innerElements = 1;
    std::int64_t m_step = 1;
    std::int64_t m_cutsPerAxis = 1;
    std::int64_t m_count = 0;
};

} // namespace loupe
