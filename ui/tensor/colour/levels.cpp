#include "ui/tensor/colour/levels.h"

#include <cmath>

namespace loupe {
namespace {

constexpr std::size_t mostSamples = 40'000;
constexpr double tail = 0.001;

double quantile(std::vector<double>& values, double fraction) {
    const auto rank = values.begin() + std::llround(fraction * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, rank);
    return *rank;
}

/// The lowest and the highest of the values within the fences.
ValueRange rangeWithin(std::span<const Tile> tiles, ValueRange fences) {
    Cell all;
    for (const Tile& tile : tiles) {
        for (const Cell& cell : tile.cells) {
            all.low = cell.low >= fences.low ? std::min(all.low, cell.low) : all.low;
            all.high = cell.high <= fences.high ? std::max(all.high, cell.high) : all.high;
        }
    }
    return all.hasValue() ? ValueRange{all.low, all.high} : ValueRange{};
}

} // namespace

Levels levelsOf(std::span<const Tile> tiles) {
    std::vector<double> lows;
    std::vector<double> highs;
    std::vector<double> means;
    for (const Tile& tile : tiles) {
        const std::size_t step = tile.cells.size() / mostSamples | 1; // Odd, so as not to fall in step with the rows.
        for (std::size_t number = 0; number < tile.cells.size(); number += step) {
            if (const Cell& cell = tile.cells[number]; cell.hasValue()) {
                lows.push_back(cell.low);
                highs.push_back(cell.high);
                means.push_back(cell.mean);
            }
        }
    }
    constexpr ValueRange everything{-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
    if (means.empty())
        return {rangeWithin(tiles, everything)};
    const ValueRange bulk{quantile(lows, tail), quantile(highs, 1 - tail)};
    const double slack = bulk.high / 2 - bulk.low / 2;
    return {rangeWithin(tiles, slack > 0 ? ValueRange{bulk.low - slack, bulk.high + slack} : everything),
            quantile(means, 0.5),
            {quantile(means, 0.005), quantile(means, 0.995)}};
}

} // namespace loupe
