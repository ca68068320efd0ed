#pragma once

#include "engine/analysis/cell.h"
#include "engine/analysis/mosaic.h"
#include "engine/tensor/element.h"

namespace loupe {

class Job;
class Tensor;

/// A rectangle of a mosaic, cut into cells of equal size. The last row and column of cells may be smaller.
struct TileArea {
    Range rows;
    Range columns;
    Point cellSize{1, 1};

    Point cells() const;
    double elements() const { return static_cast<double>(rows.size()) * static_cast<double>(columns.size()); }
    bool operator==(const TileArea&) const = default;
};

struct Tile {
    TileArea area;
    std::vector<Cell> cells; ///< Row by row. One that covers no element has no value and no marks.
};

/// Streams the area once, in the order of the storage, and needs memory only for the cells.
Tile shrinkToTile(const Tensor& tensor, const Slicing& slicing, ComplexPart part, const TileArea& area, const Job& job);

/// The exact elements of a small area of a mosaic that has one panel, row by row.
std::vector<Element> elementsIn(const Tensor& tensor, const Slicing& slicing, Range rows, Range columns,
                                const Job& job);

} // namespace loupe
