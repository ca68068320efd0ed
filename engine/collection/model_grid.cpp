#include "engine/collection/model_grid.h"

#include "engine/platform/text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace loupe {
namespace {

constexpr std::size_t mostCells = 1 << 18;
constexpr std::size_t mostLines = 4096;

bool isNumber(std::string_view part) {
    return !part.empty() && part.size() < 10 && part.find_first_not_of("0123456789") == std::string_view::npos;
}

struct RowOrder {
    bool operator()(const ModelGrid::Row& a, const ModelGrid::Row& b) const {
        return a.stack == b.stack ? a.layer < b.layer : naturalLess(a.stack, b.stack);
    }
};

} // namespace

std::optional<LayerPath> LayerPath::of(std::string_view name) {
    std::optional<LayerPath> path;
    for (std::size_t begin = 0; begin < name.size();) {
        const std::size_t end = std::min(name.find_first_of("./", begin), name.size());
        const std::string_view part = name.substr(begin, end - begin);
        if (path && isNumber(part)) {
            path->member.append(path->member.empty() ? "" : ".").append(part);
            path->module += '*' + std::string(name.substr(end, 1));
        } else if (path) {
            path->module += name.substr(begin, end + 1 - begin);
        } else if (isNumber(part)) {
            path = LayerPath{std::string(name.substr(0, std::max<std::size_t>(begin, 1) - 1))};
            std::from_chars(part.data(), part.data() + part.size(), path->layer);
        }
        begin = end + 1;
    }
    if (constexpr std::string_view usual = ".weight"; path && path->module.ends_with(usual))
        path->module.resize(path->module.size() - usual.size());
    return path;
}

std::string ModelGrid::Row::name() const {
    return stack + (stack.empty() ? "" : ".") + (layer ? std::to_string(*layer) : "*");
}

ModelGrid ModelGrid::of(std::span<const std::string_view> names, const Folding& folding) {
    std::map<Row, std::uint32_t, RowOrder> rows;
    std::map<std::string, std::uint32_t, decltype(&naturalLess)> columns(naturalLess);
    std::vector<std::pair<const std::uint32_t*, const std::uint32_t*>> found(names.size());
    ModelGrid grid{.places = std::vector<std::optional<Place>>(names.size())};
    for (std::size_t number = 0; number < names.size(); ++number) {
        const std::optional<LayerPath> path = LayerPath::of(names[number]);
        if (!path || (!folding.unfolded.empty() && path->module != folding.unfolded))
            continue;
        const Row row{path->stack, folding.stacks.contains(path->stack) ? std::nullopt : std::optional(path->layer)};
        found[number] = {&rows[row], &columns[folding.unfolded.empty() ? path->module : path->member]};
        if (rows.size() * columns.size() > mostCells || std::max(rows.size(), columns.size()) > mostLines)
            return grid;
    }
    for (auto& [row, place] : rows) {
        place = grid.rows.size();
        grid.rows.push_back(row);
    }
    for (auto& [column, place] : columns) {
        place = grid.columns.size();
        grid.columns.push_back(column);
    }
    for (std::size_t number = 0; number < names.size(); ++number)
        if (const auto [row, column] = found[number]; row)
            grid.places[number] = {*row, *column};
    return grid;
}

} // namespace loupe
