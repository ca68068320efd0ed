#pragma once

#include "engine/tensor/layout.h"

namespace loupe {

/// Which part of an N-dimensional tensor is laid out on a plane, and how.
struct Slicing {
    static constexpr int none = -1;

    Index position; ///< One for each axis; it counts for those that are not named below.
    int rowAxis = none;
    int columnAxis = none;

    /// One axis gives a run of panels that wraps. Two give the rows and the columns of panels.
    Axes gridAxes = {};

    bool shows(int axis) const;
    bool operator==(const Slicing&) const = default;
};

struct Point {
    std::int64_t row = 0;
    std::int64_t column = 0;

    bool operator==(const Point&) const = default;
};

/// The plane that a slicing makes: a grid of equal panels with no gaps, or just one.
class Mosaic {
public:
    Mosaic() = default;
    Mosaic(const Shape& shape, Slicing slicing);

    const Slicing& slicing() const { return m_slicing; }

    // Each of these sizes is given as rows and columns.
    Point panelSize() const { return m_panel; }
    Point gridSize() const { return m_grid; }
    Point size() const { return {m_grid.row * m_panel.row, m_grid.column * m_panel.column}; }

    /// A wrapped run may leave the end of the last row empty.
    std::int64_t panelsInRow(std::int64_t gridRow) const;

    /// Empty where there is no element.
    std::optional<Index> indexAt(Point point) const;
    Point pointOf(const Index& index) const;

    /// The panels of one row of the grid, in a tensor with that layout. Its axes are row, panel and column.
    Layout gridRowOf(const Layout& layout, std::int64_t gridRow) const;

private:
    Slicing m_slicing;
    Point m_panel;
    Point m_grid{1, 1};
    std::int64_t m_panels = 0;
};

} // namespace loupe
