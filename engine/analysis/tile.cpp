#include "engine/analysis/tile.h"

#include "engine/analysis/simd/convert.h"
#include "engine/analysis/simd/pooling.h"
#include "engine/platform/checked.h"
#include "engine/platform/parallel.h"
#include "engine/tensor/tensor.h"

#include <cmath>

namespace loupe {
namespace {

constexpr std::int64_t tilePieceBytes = 320 << 10;
constexpr std::int64_t widestStrip = 24 << 10; // In columns. A piece and the running results share the level 2 cache.
constexpr std::int64_t elementsPerTask = 1 << 19;

/// Fills in the cells of a tile. Threads work on different cells, so they share nothing.
class Shrinker {
public:
    /// `cellStrides` lets a transposed plane be read along its storage and still land the right way round.
    Shrinker(const TensorReader& reader, Mosaic mosaic, ComplexPart part, TileArea area, Cell* cells, Point cellStrides)
        : m_reader(&reader), m_mosaic(std::move(mosaic)), m_part(part), m_area(area), m_cells(cells),
          m_cellStrides(cellStrides) {}

    void run() const {
        const Point cell = m_area.cellSize;
        const std::int64_t width = cell.column * std::max<std::int64_t>(1, widestStrip / cell.column);
        const std::int64_t height =
            cell.row * divideRoundingUp(elementsPerTask, cell.row * std::min(width, m_area.columns.size()));
        const std::int64_t across = divideRoundingUp(m_area.columns.size(), width);
        const std::int64_t tasks = across * divideRoundingUp(m_area.rows.size(), height);
        parallelFor(tasks, m_reader->sequential(), [&](std::int64_t task) {
            const std::int64_t top = m_area.rows.begin + task / across * height;
            const std::int64_t left = m_area.columns.begin + task % across * width;
            shrink(m_area.rows.intersected({top, top + height}), m_area.columns.intersected({left, left + width}));
        });
    }

private:
    /// Cuts a rectangle into strips that are each one box of the tensor: whole panels, or a part of one.
    void shrink(Range rows, Range columns) const {
        const Point panel = m_mosaic.panelSize();
        for (std::int64_t gridRow = rows.begin / panel.row; gridRow * panel.row < rows.end; ++gridRow) {
            const Range own = rows.intersected({gridRow * panel.row, (gridRow + 1) * panel.row});
            const Layout panels =
                m_mosaic.gridRowOf(m_reader->tensor().layout(), gridRow).sliced(0, own.begin % panel.row, own.size());
            const std::int64_t end = std::min(columns.end, panels.shape[1] * panel.column);
            for (std::int64_t left = columns.begin; left < end;) {
                const std::int64_t room = std::min(end - left, widestStrip);
                const std::int64_t within = left % panel.column;
                const std::int64_t count = within == 0 ? std::max<std::int64_t>(1, room / panel.column) : 1;
                const std::int64_t width = std::min(room, panel.column - within);
                const Layout strip = panels.sliced(1, left / panel.column, count).sliced(2, within, width);
                if (simd::fitsFloat(m_reader->tensor().type().scalar()))
                    shrinkStrip<float>(strip, {own.begin, left});
                else
                    shrinkStrip<double>(strip, {own.begin, left});
                left += count * width;
            }
        }
    }

    template <typename T>
    std::span<const T> numbersOf(const Layout& box, Scratch& stored, Scratch& converted) const {
        const Scalar type = m_reader->tensor().type().scalar();
        if constexpr (std::is_same_v<T, float>)
            return simd::asFloats(type, m_reader->read(box, stored), converted);
        else
            return simd::asDoubles(type, m_part, m_reader->read(box, stored), converted);
    }

    template <typename T>
    void shrinkStrip(const Layout& strip, Point corner) const {
        const std::int64_t height = strip.shape[0];
        const std::int64_t width = strip.shape[1] * strip.shape[2];
        const std::int64_t rowsPerPiece = std::max<std::int64_t>(1, tilePieceBytes / (width * std::int64_t{sizeof(T)}));
        const Point cell = m_area.cellSize;
        const Point from{corner.row - m_area.rows.begin, corner.column - m_area.columns.begin};

        simd::Columns<T> columns(width);
        Scratch stored;
        Scratch converted;
        for (std::int64_t first = 0; first < height; first += rowsPerPiece) {
            m_reader->job().checkpoint();
            const std::int64_t end = std::min(first + rowsPerPiece, height);
            const std::span<const T> numbers = numbersOf<T>(strip.sliced(0, first, end - first), stored, converted);
            for (std::int64_t row = first; row < end;) {
                const std::int64_t cellRow = (from.row + row) / cell.row;
                const std::int64_t cellEnd = std::min((cellRow + 1) * cell.row - from.row, height);
                const std::int64_t count = std::min(cellEnd, end) - row;
                simd::addRows(columns, numbers.subspan((row - first) * width, count * width));
                row += count;
                if (row == cellEnd)
                    simd::fold(columns, {m_cells + cellRow * m_cellStrides.row +
                                             from.column / cell.column * m_cellStrides.column,
                                         m_cellStrides.column, static_cast<std::size_t>(cell.column),
                                         static_cast<std::size_t>(from.column % cell.column)});
            }
            m_reader->job().advance(std::ssize(numbers));
        }
    }

    const TensorReader* m_reader;
    Mosaic m_mosaic;
    ComplexPart m_part;
    TileArea m_area;
    Cell* m_cells;
    Point m_cellStrides;
};

bool liesTransposed(const Layout& layout, const Slicing& slicing) {
    if (!slicing.gridAxes.empty() || slicing.rowAxis == Slicing::none || layout.shape[slicing.rowAxis] == 1)
        return false;
    return slicing.columnAxis == Slicing::none || layout.shape[slicing.columnAxis] == 1 ||
           std::abs(layout.strides[slicing.rowAxis]) < std::abs(layout.strides[slicing.columnAxis]);
}

void requireInside(const Mosaic& mosaic, Range rows, Range columns) {
    if (!Range{0, mosaic.size().row}.contains(rows) || !Range{0, mosaic.size().column}.contains(columns))
        fail("the area asked for is outside the tensor");
}

} // namespace

Point TileArea::cells() const {
    if (rows.empty() || columns.empty())
        return {};
    return {divideRoundingUp(rows.size(), cellSize.row), divideRoundingUp(columns.size(), cellSize.column)};
}

Tile shrinkToTile(const Tensor& tensor, const Slicing& slicing, ComplexPart part, const TileArea& area,
                  const Job& job) {
    const Point cells = area.cells();
    Tile tile{area, std::vector<Cell>(checkedMultiply(cells.row, cells.column))};
    if (tile.cells.empty())
        return tile;
    Mosaic mosaic(tensor.shape(), slicing);
    requireInside(mosaic, area.rows, area.columns);
    const TensorReader reader(tensor, job);
    reader.requireVisitable(Layout::rowMajor({area.rows.size(), area.columns.size()}, 0));

    if (liesTransposed(tensor.layout(), slicing)) {
        const Slicing turned{slicing.position, slicing.columnAxis, slicing.rowAxis};
        const TileArea turnedArea{area.columns, area.rows, {area.cellSize.column, area.cellSize.row}};
        Shrinker(reader, {tensor.shape(), turned}, part, turnedArea, tile.cells.data(), {1, cells.column}).run();
    } else {
        Shrinker(reader, std::move(mosaic), part, area, tile.cells.data(), {cells.column, 1}).run();
    }
    for (Cell& cell : tile.cells) {
        if (cell.hasValue()) { // A sum of huge values may have overflowed.
            const double mean = cell.mean / cell.finite;
            cell.mean = std::isfinite(mean) ? std::clamp(mean, cell.low, cell.high) : cell.low / 2 + cell.high / 2;
        }
    }
    return tile;
}

std::vector<Element> elementsIn(const Tensor& tensor, const Slicing& slicing, Range rows, Range columns,
                                const Job& job) {
    const Mosaic mosaic(tensor.shape(), slicing);
    requireInside(mosaic, rows, columns);
    if (rows.empty() || columns.empty())
        return {};
    const Layout panel = mosaic.gridRowOf(tensor.layout(), 0).selected(1, 0);
    return TensorReader(tensor, job)
        .elements(panel.sliced(0, rows.begin, rows.size()).sliced(1, columns.begin, columns.size()));
}

} // namespace loupe
