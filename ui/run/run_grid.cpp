#include "ui/run/run_grid.h"

#include "engine/catalog/listing.h"
#include "engine/platform/text.h"

#include <cmath>

namespace loupe {
namespace {

using training::Figures;
using training::Series;

std::uint32_t addNode(RunGrid& grid, std::uint32_t parent, std::string label, std::optional<std::size_t> row) {
    const auto number = static_cast<std::uint32_t>(grid.nodes.size());
    grid.nodes.push_back({std::move(label), row, parent, static_cast<int>(grid.nodes[parent].children.size())});
    grid.nodes[parent].children.push_back(number);
    if (row)
        grid.nodeOfRow[*row] = number;
    return number;
}

void copyGroup(RunGrid& grid, std::uint32_t parent, const NameTree& tree, std::uint32_t group) {
    for (const std::uint32_t child : tree[group].children) {
        const std::uint32_t row = tree[child].tensor;
        const std::uint32_t added = addNode(grid, parent, tree[child].label,
                                            row == NameTree::none ? std::nullopt : std::optional<std::size_t>(row));
        copyGroup(grid, added, tree, child);
    }
}

/// Each node comes after its parent, and the state that has no name yet after all the weights.
void arrange(RunGrid& grid) {
    const std::vector<Series::Row>& rows = grid.series->rows;
    std::vector<TensorInfo> names(rows.size());
    std::vector<std::uint32_t> order;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        names[row].name = rows[row].name;
        if (!rows[row].parameter)
            order.push_back(row);
    }
    std::ranges::sort(order, naturalLess, [&](std::uint32_t row) -> std::string_view { return rows[row].name; });
    std::ranges::stable_partition(order, [&](std::uint32_t row) { return !rows[row].isState; });
    grid.nodeOfRow.resize(rows.size());
    copyGroup(grid, 0, NameTree(names, order), NameTree::root);
    for (std::size_t row = 0; row < rows.size(); ++row)
        if (const std::optional<std::size_t> parameter = rows[row].parameter)
            addNode(grid, grid.nodeOfRow[*parameter], rows[row].stateKey, row);
}

/// NaN where there is none.
std::vector<double> decadesOfRow(const Series& series, std::size_t row, Shade shade) {
    std::vector<double> decades(series.columns.size(), std::nan(""));
    double firstRms = 0;
    for (std::size_t column = 0; column < decades.size(); ++column) {
        const Figures* figures = series.figuresAt(row, column);
        if (!figures || figures->finite == 0)
            continue;
        firstRms = firstRms > 0 ? firstRms : figures->rms;
        const double value = shade == Shade::Change    ? series.changeAt(row, column).value_or(std::nan(""))
                             : shade == Shade::Largest ? figures->largest()
                             : shade == Shade::Growth && firstRms > 0 ? figures->rms / firstRms
                                                                      : figures->rms;
        decades[column] = std::log10(value);
    }
    return decades;
}

/// By the weights alone: a second moment is so small, or overflows so far, that they would all look alike.
ValueRange decadesOf(const Series& series, const std::vector<std::vector<double>>& decades, Shade shade) {
    std::optional<ValueRange> all;
    for (std::size_t row = 0; row < decades.size(); ++row)
        for (const double value : series.rows[row].isState ? std::span<const double>() : decades[row])
            if (std::isfinite(value))
                all =
                    all ? ValueRange{std::min(all->low, value), std::max(all->high, value)} : ValueRange{value, value};
    const ValueRange found = all.value_or(ValueRange{0, 1});
    if (shade == Shade::Growth) {
        const double reach = std::clamp(std::ceil(found.high), 1.0, 3.0);
        return {-reach, reach};
    }
    const double low = std::max(std::floor(found.low), -8.0);
    return {low, std::clamp(std::ceil(found.high), low + 1, low + 8)};
}

std::uint8_t levelOf(const Figures* figures, double decade, ValueRange range) {
    if (!figures)
        return RunGrid::Absent;
    if (!figures->wasRead || figures->nan > 0 || figures->inf > 0)
        return !figures->wasRead ? RunGrid::Unread : figures->nan > 0 ? RunGrid::Nan : RunGrid::Infinite;
    if (std::isnan(decade) || (std::isinf(decade) && decade < 0))
        return std::isnan(decade) ? RunGrid::Absent : RunGrid::Zero;
    const double share = std::clamp(range.shareOf(decade), 0.0, 1.0);
    return static_cast<std::uint8_t>(RunGrid::Lowest + std::lround(share * (RunGrid::Highest - RunGrid::Lowest)));
}

} // namespace

RunGrid RunGrid::of(std::shared_ptr<const Series> series, Shade shade) {
    RunGrid grid{std::move(series), shade};
    const Series& run = *grid.series;
    const std::size_t columns = grid.columns();
    arrange(grid);
    std::vector<std::vector<double>> decades(run.rows.size());
    for (std::size_t row = 0; row < decades.size(); ++row)
        decades[row] = decadesOfRow(run, row, shade);
    grid.decades = decadesOf(run, decades, shade);

    grid.cells.resize(grid.nodes.size() * columns);
    for (std::size_t row = 0; row < decades.size(); ++row)
        for (std::size_t column = 0; column < columns; ++column)
            grid.cells[grid.nodeOfRow[row] * columns + column].level =
                levelOf(run.figuresAt(row, column), decades[row][column], grid.decades);
    for (std::size_t column = 0; column < columns; ++column)
        for (std::size_t row = 0, rows = run.unreadFileAt(column) ? run.rows.size() : 0; row < rows; ++row)
            if (!run.figuresAt(row, column))
                grid.cells[grid.nodeOfRow[row] * columns + column] = {Unread, Severity::Fault};
    for (const Series::Event& event : run.events) {
        if (event.row) {
            Severity& severity = grid.cells[grid.nodeOfRow[*event.row] * columns + event.column].severity;
            severity = std::max(severity, severityOf(event.remark->kind));
        }
    }
    for (std::size_t node = grid.nodes.size() - 1; node > 0; --node) {
        const std::uint32_t parent = grid.nodes[node].parent;
        for (std::size_t column = 0; column < columns; ++column) {
            const Cell own = grid.cells[node * columns + column];
            grid.levels[own.level] = true;
            Cell& above = grid.cells[parent * columns + column];
            above.severity = std::max(above.severity, own.severity);
            above.level = grid.nodes[parent].row ? above.level : std::max(above.level, own.level);
        }
    }
    return grid;
}

std::size_t RunGrid::rowAt(std::uint32_t node, std::size_t column) const {
    if (const std::optional<std::size_t> row = nodes[node].row)
        return *row;
    const auto gravity = [&](std::uint32_t child) {
        return std::pair(cellsOf(child)[column].severity, cellsOf(child)[column].level);
    };
    return rowAt(std::ranges::max(nodes[node].children, {}, gravity), column);
}

} // namespace loupe
