#include "ui/storage/cell_window.h"

#include <algorithm>
#include <utility>

namespace loupe {

CellWindow::CellWindow(Shape shape, bool crowded) : m_shape(std::move(shape)) {
    const auto rank = std::ssize(m_shape);
    m_leading = Shape(m_shape.begin(), m_shape.end() - std::min<std::int64_t>(rank, 2));
    if (elementCount(m_shape) == 0)
        return;
    m_lengths = {elementCount(m_leading), rank > 1 ? m_shape[rank - 2] : 1, rank > 0 ? m_shape.back() : 1};
    const std::int64_t mostColumns = crowded ? 12 : 24;
    const bool isSmall =
        m_lengths[Rows] <= (crowded ? 4 : 8) && m_lengths[Columns] <= mostColumns / (m_lengths[Rows] == 1 ? 1 : 2);
    m_extent[Rows] = isSmall ? m_lengths[Rows] : std::min<std::int64_t>(m_lengths[Rows], crowded ? 3 : 4);
    m_extent[Columns] = isSmall ? m_lengths[Columns] : std::min<std::int64_t>(m_lengths[Columns], crowded ? 4 : 7);
    const std::int64_t planesThatFit = isSmall ? mostColumns / (m_extent[Columns] + 1) : 1;
    m_extent[Planes] =
        m_lengths[Planes] <= planesThatFit ? m_lengths[Planes] : std::clamp<std::int64_t>(planesThatFit / 2, 1, 3);
}

CellWindow::Place CellWindow::placeOf(const Index& index) const {
    const auto rank = std::ssize(index);
    return {positionOf(m_leading, {index.begin(), index.begin() + std::ssize(m_leading)}),
            rank > 1 ? index[rank - 2] : 0, rank > 0 ? index.back() : 0};
}

Index CellWindow::indexOf(const Place& place) const {
    Index index = indexAt(m_leading, place[Planes]);
    index.insert(index.end(), place.end() - (std::ssize(m_shape) - std::ssize(m_leading)), place.end());
    return index;
}

std::vector<Index> CellWindow::indices() const {
    std::vector<Index> all;
    for (std::int64_t plane = 0; plane < m_extent[Planes]; ++plane)
        for (std::int64_t row = 0; row < m_extent[Rows]; ++row)
            for (std::int64_t column = 0; column < m_extent[Columns]; ++column)
                all.push_back(indexOf({m_origin[Planes] + plane, m_origin[Rows] + row, m_origin[Columns] + column}));
    return all;
}

std::vector<Layout> CellWindow::planesOf(const Layout& layout) const {
    const int rank = layout.rank();
    std::vector<Layout> planes;
    planes.reserve(m_extent[Planes]);
    for (std::int64_t plane = 0; plane < m_extent[Planes]; ++plane)
        planes.push_back({{m_extent[Rows], m_extent[Columns]},
                          {rank > 1 ? layout.strides[rank - 2] : 0, rank > 0 ? layout.strides.back() : 0},
                          layout.addressOf(indexOf({m_origin[Planes] + plane, m_origin[Rows], m_origin[Columns]}))});
    return planes;
}

bool CellWindow::moveBy(Direction direction, std::int64_t steps) {
    const std::int64_t moved =
        std::clamp<std::int64_t>(m_origin[direction] + steps, 0, m_lengths[direction] - m_extent[direction]);
    return std::exchange(m_origin[direction], moved) != moved;
}

bool CellWindow::reveal(const Index& index) {
    const Place place = placeOf(index);
    bool moved = false;
    for (const Direction direction : {Planes, Rows, Columns}) {
        const std::int64_t ahead = place[direction] - m_origin[direction];
        moved |= moveBy(direction, ahead - std::clamp<std::int64_t>(ahead, 0, m_extent[direction] - 1));
    }
    return moved;
}

} // namespace loupe
