#include "ui/tensor/colour/picture.h"

#include "engine/platform/checked.h"

namespace loupe {
namespace {

constexpr QRgb opaque = 0xff000000;
constexpr unsigned mostOrdinarySalience = 240;

QRgb withSalience(QRgb colour, unsigned salience) {
    return (colour & ~opaque) | salience << 24;
}

/// The colour of the gravest mark, which outdoes every lesser mark and every value.
QRgb markedColour(unsigned marks) {
    const Mark gravest = gravestOf(marks);
    return withSalience(colourOf(gravest), 255 - static_cast<unsigned>(gravest));
}

unsigned clippingOf(double low, double high, const Look& look) {
    const auto bit = [](bool set, Mark mark) { return static_cast<unsigned>(set) << static_cast<int>(mark); };
    const ValueRange& range = look.scale.range();
    return look.marksClipped ? bit(high > range.high, Mark::Above) | bit(low < range.low, Mark::Below) : 0;
}

/// Picks the marked cells that get a badge: the farthest out of those that are clipped,
/// and those that are not finite and have few like them nearby.
class SpotFinder {
public:
    explicit SpotFinder(const TileArea& area)
        : m_area(area), m_block{divideRoundingUp(area.cells().row, blocksPerSide),
                                divideRoundingUp(area.cells().column, blocksPerSide)} {}

    void add(Point place, const Cell& cell, unsigned marks) {
        const std::int64_t number = place.row / m_block.row * blocksPerSide + place.column / m_block.column;
        for (; marks != 0; marks &= marks - 1) {
            const Mark mark = gravestOf(marks);
            const double reach = mark == Mark::Above ? cell.high : mark == Mark::Below ? -cell.low : 0;
            Block& block = m_blocks[static_cast<std::size_t>(mark)][number];
            if (block.count++ == 0 || reach > block.reach)
                block = {block.count, place, reach};
        }
    }

    void finish(Picture& picture) const {
        for (const Mark mark : allMarks) {
            const Blocks& all = m_blocks[static_cast<std::size_t>(mark)];
            std::vector<Block> chosen;
            for (std::int64_t number = 0; number < std::ssize(all); ++number) {
                if (all[number].count == 0)
                    continue;
                picture.marks.set(static_cast<std::size_t>(mark));
                if (mark >= Mark::Above || !nearACrowd(all, number))
                    chosen.push_back(all[number]);
            }
            if (mark >= Mark::Above) {
                std::ranges::stable_sort(chosen, std::greater(), &Block::reach);
                chosen.resize(std::min(chosen.size(), mostClippedSpots));
            } else if (chosen.size() > mostNonFiniteSpots) {
                chosen.clear();
            }
            for (const Block& block : chosen)
                picture.spots.insert(picture.spots.begin(), {centreOf(block.place), mark});
        }
    }

private:
    static constexpr std::int64_t blocksPerSide = 40;

    // More badges than this would hide the picture. The rest show by their colour.
    static constexpr std::size_t mostNonFiniteSpots = 120;
    static constexpr std::size_t mostClippedSpots = 4;

    struct Block {
        std::int64_t count = 0;
        Point place;
        double reach = 0;
    };

    using Blocks = std::array<Block, blocksPerSide * blocksPerSide>;

    /// The edge of a masked area is thin in places, and still needs no badge.
    bool nearACrowd(const Blocks& all, std::int64_t number) const {
        const std::int64_t few = std::max<std::int64_t>(1, m_block.row * m_block.column / 8);
        return std::ranges::any_of(
            std::array{number, number - blocksPerSide, number + blocksPerSide},
            [&](std::int64_t other) { return other >= 0 && other < std::ssize(all) && all[other].count > few; });
    }

    QPointF centreOf(Point cell) const {
        const auto middle = [](Range range, std::int64_t number, std::int64_t size) {
            const Range own = range.intersected({range.begin + number * size, range.begin + (number + 1) * size});
            return static_cast<double>(own.begin) + static_cast<double>(own.size()) / 2;
        };
        return {middle(m_area.columns, cell.column, m_area.cellSize.column),
                middle(m_area.rows, cell.row, m_area.cellSize.row)};
    }

    TileArea m_area;
    Point m_block;
    std::vector<Blocks> m_blocks{allMarks.size()};
};

/// `colourOfCell(number, marks)` gives the colour of a cell, and adds what is to be marked in it.
template <typename Colour>
void fill(Picture& picture, const Job& job, const Colour& colourOfCell) {
    const Point cells = picture.area().cells();
    picture.colours.resize(cells.row * cells.column);
    SpotFinder finder(picture.area());
    for (std::int64_t row = 0; row < cells.row; ++row) {
        job.throwIfCancelled();
        for (std::int64_t column = 0; column < cells.column; ++column) {
            // Where no cell is more striking than its neighbour, their place decides, so that no colour is favoured.
            const auto tieBreak = static_cast<unsigned>(row % 2 * 2 + column % 2);
            unsigned marks = 0;
            const std::size_t number = row * cells.column + column;
            picture.colours[number] = colourOfCell(number, tieBreak, marks);
            if (marks != 0)
                finder.add({row, column}, picture.tiles->front().cells[number], marks);
        }
    }
    finder.finish(picture);
}

/// The pixels along one side of a frame that a picture reaches, and the cells under each.
struct Footprint {
    Footprint(int pixels, double from, double length, Range elements, std::int64_t cellSize) {
        const std::int64_t count = divideRoundingUp(elements.size(), cellSize);
        const auto cellAt = [&](double pixel) {
            return (from + length * pixel / pixels - static_cast<double>(elements.begin)) /
                   static_cast<double>(cellSize);
        };
        const double end = static_cast<double>(elements.size()) / static_cast<double>(cellSize);
        for (int pixel = 0; pixel < pixels && cellAt(pixel + 0.5) < end; ++pixel) {
            if (cellAt(pixel + 0.5) < 0) {
                ++first;
                continue;
            }
            // Each cell goes to the pixel that holds its middle. A pixel that gets none takes the cell it lies in.
            const Range own =
                Range{std::llround(cellAt(pixel)), std::llround(cellAt(pixel + 1))}.intersected({0, count});
            const auto under = static_cast<std::int64_t>(cellAt(pixel + 0.5));
            cells.push_back(own.empty() ? Range{under, under + 1} : own);
        }
        // A last cell that is cut short has its middle beyond the plane.
        if (!cells.empty() && cellAt(first + static_cast<double>(cells.size()) + 0.5) >= end)
            cells.back().end = count;
    }

    int first = 0;
    std::vector<Range> cells;
};

} // namespace

Picture Picture::of(Tiles tiles, const Look& look, const Job& job) {
    Picture picture{std::move(tiles), look};
    const std::vector<Tile>& channels = *picture.tiles;
    const ColourScale& scale = look.scale;
    const QRgb empty = withSalience(look.background, 0);

    if (channels.size() == 3) {
        fill(picture, job, [&](std::size_t number, unsigned tieBreak, unsigned& marks) {
            QRgb colour = 0;
            for (const Tile& channel : channels) {
                marks |= channel.cells[number].marks;
                colour = colour << 8 | qBlue(scale.colourAt(scale.positionOf(channel.cells[number].mean)));
            }
            if (marks != 0)
                return markedColour(marks);
            return channels[0].cells[number].hasValue() ? withSalience(colour, tieBreak + 1) : empty;
        });
        return picture;
    }

    const double centre = scale.diverging() ? 0 : look.typical;
    const double centrePosition = scale.positionOf(centre);
    fill(picture, job, [&](std::size_t number, unsigned tieBreak, unsigned& marks) {
        const Cell& cell = channels[0].cells[number];
        marks = cell.marks | clippingOf(cell.low, cell.high, look);
        const bool byMean = look.pooling == Pooling::Mean;
        if (const unsigned shown = byMean ? cell.marks | clippingOf(cell.mean, cell.mean, look) : marks;
            shown != 0 && (cell.marks != 0 || cell.hasValue()))
            return markedColour(shown);
        if (!cell.hasValue())
            return empty;
        const double extreme = cell.high - centre >= centre - cell.low ? cell.high : cell.low;
        const double position = scale.positionOf(byMean ? cell.mean : extreme);
        const auto distance = static_cast<unsigned>(std::abs(position - centrePosition) * mostOrdinarySalience);
        return withSalience(scale.colourAt(position), 1 + (byMean ? tieBreak : distance));
    });
    return picture;
}

std::optional<std::size_t> Picture::cellAt(Point element) const {
    const TileArea& own = area();
    if (!own.rows.contains(element.row) || !own.columns.contains(element.column))
        return std::nullopt;
    return (element.row - own.rows.begin) / own.cellSize.row * own.cells().column +
           (element.column - own.columns.begin) / own.cellSize.column;
}

void Picture::drawInto(QImage& frame, const QRectF& visible) const {
    const Footprint down(frame.height(), visible.top(), visible.height(), area().rows, area().cellSize.row);
    const Footprint across(frame.width(), visible.left(), visible.width(), area().columns, area().cellSize.column);
    if (down.cells.empty() || across.cells.empty())
        return;
    const std::int64_t width = area().cells().column;
    const Range used{across.cells.front().begin, across.cells.back().end};
    std::vector<QRgb> merged(used.size());
    const QRgb* previous = nullptr;
    for (std::size_t y = 0; y < down.cells.size(); ++y) {
        QRgb* line = reinterpret_cast<QRgb*>(frame.scanLine(down.first + static_cast<int>(y))) + across.first;
        const Range rows = down.cells[y];
        if (y > 0 && rows == down.cells[y - 1]) {
            std::copy_n(previous, across.cells.size(), line);
            continue;
        }
        std::copy_n(&colours[rows.begin * width + used.begin], merged.size(), merged.begin());
        for (std::int64_t row = rows.begin + 1; row < rows.end; ++row)
            std::transform(merged.begin(), merged.end(), &colours[row * width + used.begin], merged.begin(),
                           [](QRgb a, QRgb b) { return std::max(a, b); });
        for (std::size_t x = 0; x < across.cells.size(); ++x) {
            const Range columns = across.cells[x];
            QRgb best = std::max(merged[columns.begin - used.begin], merged[columns.end - 1 - used.begin]);
            for (std::int64_t column = columns.begin + 1; column < columns.end - 1; ++column)
                best = std::max(best, merged[column - used.begin]);
            line[x] = best | opaque;
        }
        previous = line;
    }
}

} // namespace loupe
