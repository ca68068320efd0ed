#pragma once

#include "engine/tensor/layout.h"

#include <array>

namespace loupe {

/// The elements of a tensor that are on show: all of a small one, and a box that can be moved in a large one.
/// The last two axes are rows and columns, and all the others together count planes.
class CellWindow {
public:
    enum Direction : std::uint8_t { Planes, Rows, Columns };
    using Place = std::array<std::int64_t, 3>;

    /// Among many others, fewer tensors count as small.
    explicit CellWindow(Shape shape, bool crowded);

    const Shape& shape() const { return m_shape; }
    const Place& lengths() const { return m_lengths; }
    const Place& origin() const { return m_origin; }
    const Place& extent() const { return m_extent; }
    bool showsAll() const { return m_extent == m_lengths; }

    Place placeOf(const Index& index) const;
    Index indexOf(const Place& place) const;

    /// The elements on show in row-major order, and a view for each plane of them.
    std::vector<Index> indices() const;
    std::vector<Layout> planesOf(const Layout& layout) const;

    /// These return whether it moved.
    bool moveBy(Direction direction, std::int64_t steps);
    bool reveal(const Index& index);

private:
    Shape m_shape;
    Shape m_leading;
    Place m_lengths{};
    Place m_origin{};
    Place m_extent{};
};

} // namespace loupe
