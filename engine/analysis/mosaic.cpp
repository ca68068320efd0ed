#include "engine/analysis/mosaic.h"

#include "engine/platform/checked.h"

#include <cmath>

namespace loupe {
namespace {

std::int64_t along(const Integers& values, int axis, std::int64_t otherwise) {
    return axis == Slicing::none ? otherwise : values.at(axis);
}

} // namespace

bool Slicing::shows(int axis) const {
    return axis == rowAxis || axis == columnAxis || std::ranges::find(gridAxes, axis) != gridAxes.end();
}

Mosaic::Mosaic(const Shape& shape, Slicing slicing)
    : m_slicing(std::move(slicing)),
      m_panel{along(shape, m_slicing.rowAxis, 1), along(shape, m_slicing.columnAxis, 1)} {
    const Axes& axes = m_slicing.gridAxes;
    if (elementCount(shape) == 0) {
        m_panel = {};
    } else if (axes.size() == 1) {
        constexpr double screenAspect = 1.3;
        m_panels = shape.at(axes[0]);
        const double across = std::sqrt(static_cast<double>(m_panels) * screenAspect *
                                        static_cast<double>(m_panel.row) / static_cast<double>(m_panel.column));
        m_grid.row = divideRoundingUp(m_panels, std::clamp<std::int64_t>(std::llround(across), 1, m_panels));
        m_grid.column = divideRoundingUp(m_panels, m_grid.row);
    } else {
        if (!axes.empty())
            m_grid = {shape.at(axes[0]), shape.at(axes[1])};
        m_panels = m_grid.row * m_grid.column;
    }
}

std::int64_t Mosaic::panelsInRow(std::int64_t gridRow) const {
    return std::clamp<std::int64_t>(m_panels - gridRow * m_grid.column, 0, m_grid.column);
}

std::optional<Index> Mosaic::indexAt(Point point) const {
    if (!Range{0, size().row}.contains(point.row) || !Range{0, size().column}.contains(point.column))
        return std::nullopt;
    const Point panel{point.row / m_panel.row, point.column / m_panel.column};
    if (panel.column >= panelsInRow(panel.row))
        return std::nullopt;

    Index index = m_slicing.position;
    if (m_slicing.rowAxis != Slicing::none)
        index[m_slicing.rowAxis] = point.row % m_panel.row;
    if (m_slicing.columnAxis != Slicing::none)
        index[m_slicing.columnAxis] = point.column % m_panel.column;
    if (const Axes& axes = m_slicing.gridAxes; axes.size() == 1) {
        index[axes[0]] = panel.row * m_grid.column + panel.column;
    } else if (!axes.empty()) {
        index[axes[0]] = panel.row;
        index[axes[1]] = panel.column;
    }
    return index;
}

Point Mosaic::pointOf(const Index& index) const {
    Point panel;
    if (const Axes& axes = m_slicing.gridAxes; axes.size() == 1)
        panel = {index.at(axes[0]) / m_grid.column, index.at(axes[0]) % m_grid.column};
    else if (!axes.empty())
        panel = {index.at(axes[0]), index.at(axes[1])};
    return {panel.row * m_panel.row + along(index, m_slicing.rowAxis, 0),
            panel.column * m_panel.column + along(index, m_slicing.columnAxis, 0)};
}

Layout Mosaic::gridRowOf(const Layout& layout, std::int64_t gridRow) const {
    const std::optional<Index> corner = indexAt({gridRow * m_panel.row, 0});
    if (!corner)
        fail("there is no row {} in a grid of {}", gridRow, m_grid.row);
    const int panelAxis = m_slicing.gridAxes.empty() ? Slicing::none : m_slicing.gridAxes.back();
    return {{m_panel.row, panelsInRow(gridRow), m_panel.column},
            {along(layout.strides, m_slicing.rowAxis, 0), along(layout.strides, panelAxis, 0),
             along(layout.strides, m_slicing.columnAxis, 0)},
            layout.addressOf(*corner)};
}

} // namespace loupe
