#pragma once

#include "engine/training/series.h"
#include "ui/state/contrast.h"

#include <bitset>
#include <span>

namespace loupe {

/// What the colours of a run's map stand for.
enum class Shade : std::uint8_t { Growth, Rms, Change, Largest };

/// A run's tensors, grouped as the tree has them, with a level of colour for each step. It is made off the interface
/// thread.
struct RunGrid {
    /// From the least grave to the gravest, so that a group has the highest of its members'.
    enum Level : std::uint8_t { Absent, Zero, Lowest, Highest = 252, Unread, Infinite, Nan };

    struct Cell {
        std::uint8_t level = Absent;
        Severity severity = Severity::None; ///< Also of all that is under it.
    };

    /// A weight has its optimizer's state under it.
    struct Node {
        std::string label;
        std::optional<std::size_t> row;
        std::uint32_t parent = 0;
        int place = 0;
        std::vector<std::uint32_t> children = {};

        bool operator==(const Node&) const = default;
    };

    static RunGrid of(std::shared_ptr<const training::Series> series, Shade shade);

    std::size_t columns() const { return series ? series->columns.size() : 0; }
    std::span<const Cell> cellsOf(std::uint32_t node) const {
        return std::span(cells).subspan(node * columns(), columns());
    }

    /// Of a group, that of the member whose colour it shows.
    std::size_t rowAt(std::uint32_t node, std::size_t column) const;

    std::shared_ptr<const training::Series> series;
    Shade shade = Shade::Growth;
    std::vector<Node> nodes = std::vector<Node>(1); ///< The root is the first.
    std::vector<std::uint32_t> nodeOfRow;
    std::vector<Cell> cells;
    std::bitset<Nan + 1> levels; ///< Those that any cell has.
    ValueRange decades;          ///< The logarithms of what the lowest and the highest level stand for.
};

} // namespace loupe
