#include "engine/graph/columns.h"

#include "engine/platform/job.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace loupe::graph {
namespace {

/// Goes through the rows and orders each by the one before. A trunk keeps its place among the other trunks, so a row
/// costs only as much as it is wide, and no wire is cut into a piece for each row.
class Sweeper {
public:
    Sweeper(const std::vector<Item>& items, const std::vector<Link>& links, int rows)
        : m_items(&items), m_links(&links), m_rows(rows), m_linksBelow(rows), m_place(items.size()),
          m_key(items.size()), m_leftBefore(items.size(), -1) {
        for (int link = 0; link < std::ssize(links); ++link)
            m_linksBelow[links[link].upperRow].push_back(link);
        m_visitOrder.resize(items.size());
        std::iota(m_visitOrder.begin(), m_visitOrder.end(), 0);
    }

    /// `visit(row, before, links)` gets each row in order, the row before, and the links between them.
    template <typename Visit>
    void sweep(bool upwards, const Job& job, const Visit& visit) {
        std::vector<std::vector<int>> entering(m_rows);
        for (const int item : std::exchange(m_visitOrder, {}))
            entering[upwards ? (*m_items)[item].bottom : (*m_items)[item].top].push_back(item);
        std::vector<int> before;
        for (int step = 0; step < m_rows; ++step) {
            job.throwIfCancelled();
            const int row = upwards ? m_rows - 1 - step : step;
            static const std::vector<int> noLinks;
            const std::vector<int>& links = step == 0 ? noLinks : m_linksBelow[upwards ? row : row - 1];
            std::vector<int> order = ordered(row, entering[row], before, links, upwards);
            visit(order, before, links);
            for (int place = 0; place < std::ssize(order); ++place) {
                const int item = order[place];
                m_place[item] = place;
                if ((upwards ? (*m_items)[item].top : (*m_items)[item].bottom) == row) {
                    m_leftBefore[item] = place > 0 ? order[place - 1] : -1;
                    m_visitOrder.push_back(item);
                }
            }
            before = std::move(order);
        }
        m_isFirst = false;
    }

private:
    std::vector<int> ordered(int row, std::vector<int> entering, const std::vector<int>& before,
                             const std::vector<int>& links, bool upwards) {
        const std::vector<Item>& items = *m_items;
        std::vector<int> passing;
        for (const int item : before) {
            if (items[item].top <= row && row <= items[item].bottom) {
                passing.push_back(item);
                m_key[item] = m_place[item] + 0.5;
            }
        }
        std::map<int, std::pair<double, double>> pulls;
        for (const int number : links) {
            const Link& link = (*m_links)[number];
            const int other = upwards ? link.lower : link.upper;
            const double share =
                items[other].isTrunk ? 0.5 : (upwards ? link.lowerX : link.upperX) / items[other].width;
            auto& [sum, count] = pulls[upwards ? link.upper : link.lower];
            sum += m_place[other] + share;
            ++count;
        }
        // What nothing pulls stays beside its neighbour of the sweep before.
        for (const int item : entering) {
            const auto pull = pulls.find(item);
            const int left = m_leftBefore[item];
            m_key[item] = pull != pulls.end() ? pull->second.first / pull->second.second
                          : m_isFirst         ? static_cast<double>(before.size())
                          : left >= 0         ? m_key[left] + 1e-6
                                              : -1;
        }
        const auto isLeftOf = [&](int a, int b) {
            return std::pair(items[a].onRight, m_key[a]) < std::pair(items[b].onRight, m_key[b]);
        };
        std::ranges::stable_sort(entering, isLeftOf);
        std::vector<int> order(passing.size() + entering.size());
        std::merge(entering.begin(), entering.end(), passing.begin(), passing.end(), order.begin(), isLeftOf);
        return order;
    }

    const std::vector<Item>* m_items;
    const std::vector<Link>* m_links;
    int m_rows;
    std::vector<std::vector<int>> m_linksBelow;
    std::vector<int> m_place; ///< In the row before.
    std::vector<double> m_key;
    std::vector<int> m_leftBefore;
    std::vector<int> m_visitOrder;
    bool m_isFirst = true;
};

/// Joins items above one another into blocks that move as one, and keeps the blocks apart.
class Blocks {
public:
    Blocks(const std::vector<Item>& items, const std::vector<Link>& links)
        : m_items(&items), m_links(&links), m_block(items.size()), m_offset(items.size()),
          m_lastRight(items.size(), -1), m_upperPlace(items.size()), m_lowerPlace(items.size()) {
        std::iota(m_block.begin(), m_block.end(), 0);
    }

    /// Rows come from the bottom up.
    void addRow(const std::vector<int>& upper, const std::vector<int>& lower, std::vector<int> links) {
        ++m_row;
        locate(upper, m_upperPlace);
        locate(lower, m_lowerPlace);
        countPassing(upper, m_upperPlace, m_lowerPlace);
        countPassing(lower, m_lowerPlace, m_upperPlace);
        std::ranges::stable_sort(links, std::greater(), [&](int link) { return (*m_links)[link].weight; });
        std::map<int, int> straight; // From a place in the upper row to one in the lower.
        for (const int number : links) {
            const Link& link = (*m_links)[number];
            const Place above = m_upperPlace[link.upper];
            const Place below = m_lowerPlace[link.lower];
            const auto next = straight.lower_bound(above.position);
            const bool crosses =
                (next != straight.end() && (next->first == above.position || next->second <= below.position)) ||
                (next != straight.begin() && std::prev(next)->second >= below.position);
            if (crosses || above.passes || below.passes || above.passingOnLeft != below.passingOnLeft)
                continue;
            straight[above.position] = below.position;
            m_block[link.upper] = m_block[link.lower];
            m_offset[link.upper] = m_offset[link.lower] + shiftAlong(link);
        }
        for (std::size_t place = 1; place < upper.size(); ++place)
            if (std::exchange(m_lastRight[upper[place - 1]], upper[place]) != upper[place])
                m_neighbours.emplace_back(upper[place - 1], upper[place]);
    }

    std::vector<double> placed() const {
        const std::size_t count = m_items->size();
        std::vector<Bounds> onLeft(count);
        std::vector<Bounds> onRight(count);
        for (const auto& [left, right] : m_neighbours) {
            const double distance = m_offset[left] + (*m_items)[left].width + spacing(left, right) - m_offset[right];
            onLeft[m_block[right]].emplace_back(m_block[left], distance);
            onRight[m_block[left]].emplace_back(m_block[right], -distance);
        }
        std::vector<Bounds> pulls(count);
        for (const Link& link : *m_links) {
            const double distance = m_offset[link.lower] + link.lowerX - m_offset[link.upper] - link.upperX;
            if (m_block[link.upper] != m_block[link.lower]) {
                pulls[m_block[link.upper]].emplace_back(m_block[link.lower], distance);
                pulls[m_block[link.lower]].emplace_back(m_block[link.upper], -distance);
            }
        }
        const std::vector<double> x = relaxed(onLeft, onRight, pulls);
        std::vector<double> columns(count);
        for (std::size_t item = 0; item < count; ++item)
            columns[item] = x[m_block[item]] + m_offset[item];
        return columns;
    }

private:
    /// Other blocks, each with a distance from it.
    using Bounds = std::vector<std::pair<int, double>>;

    struct Place {
        int row = 0;
        int position = 0;
        bool passes = false; ///< Whether it is a trunk that is in both rows.
        int passingOnLeft = 0;
    };

    void locate(const std::vector<int>& order, std::vector<Place>& places) const {
        for (int position = 0; const int item : order)
            places[item] = {m_row, position++};
    }

    void countPassing(const std::vector<int>& order, std::vector<Place>& places,
                      const std::vector<Place>& others) const {
        for (int passing = 0; const int item : order) {
            places[item].passes = others[item].row == m_row;
            places[item].passingOnLeft = passing;
            passing += places[item].passes ? 1 : 0;
        }
    }

    /// From the lower item's left side to the upper one's. Lining up the ports alone would make a staircase of a chain.
    double shiftAlong(const Link& link) const {
        const Item& upper = (*m_items)[link.upper];
        const Item& lower = (*m_items)[link.lower];
        if (upper.isTrunk || lower.isTrunk)
            return link.lowerX - link.upperX;
        if (upper.width == lower.width)
            return 0;
        return (lower.isCentred ? lower.width / 2 : link.lowerX) - (upper.isCentred ? upper.width / 2 : link.upperX);
    }

    double spacing(int left, int right) const {
        const Item& a = (*m_items)[left];
        const Item& b = (*m_items)[right];
        return a.onRight != b.onRight ? 56 : a.isTrunk && b.isTrunk ? 10 : a.isTrunk || b.isTrunk ? 16 : 22;
    }

    /// Packs the blocks to the left, and then lets each move towards those that it is linked to.
    static std::vector<double> relaxed(const std::vector<Bounds>& onLeft, const std::vector<Bounds>& onRight,
                                       const std::vector<Bounds>& pulls) {
        std::vector<std::size_t> waiting(onLeft.size());
        std::vector<int> order;
        for (int block = 0; block < std::ssize(onLeft); ++block)
            if (waiting[block] = onLeft[block].size(); waiting[block] == 0)
                order.push_back(block);
        std::vector<double> x(onLeft.size());
        for (std::size_t next = 0; next < order.size(); ++next) {
            for (const auto& [right, distance] : onRight[order[next]]) {
                x[right] = std::max(x[right], x[order[next]] - distance);
                if (--waiting[right] == 0)
                    order.push_back(right);
            }
        }
        constexpr int passes = 12;
        for (int pass = 0; pass < passes; ++pass) {
            std::ranges::reverse(order);
            for (const int block : order) {
                double wanted = pulls[block].empty() ? x[block] : 0;
                for (const auto& [other, distance] : pulls[block])
                    wanted += (x[other] + distance) / static_cast<double>(pulls[block].size());
                for (const auto& [right, distance] : onRight[block])
                    wanted = std::min(wanted, x[right] + distance);
                for (const auto& [left, distance] : onLeft[block])
                    wanted = std::max(wanted, x[left] + distance);
                x[block] = wanted;
            }
        }
        return x;
    }

    const std::vector<Item>* m_items;
    const std::vector<Link>* m_links;
    std::vector<int> m_block;
    std::vector<double> m_offset; ///< Of an item's left side within its block.
    std::vector<int> m_lastRight;
    std::vector<std::pair<int, int>> m_neighbours;
    int m_row = 0;
    std::vector<Place> m_upperPlace;
    std::vector<Place> m_lowerPlace;
};

} // namespace

std::vector<double> columnsOf(const std::vector<Item>& items, const std::vector<Link>& links, int rows,
                              const Job& job) {
    Sweeper sweeper(items, links, rows);
    for (const bool upwards : {true, false})
        sweeper.sweep(upwards, job, [](const auto&...) {});
    Blocks blocks(items, links);
    sweeper.sweep(true, job, [&](const auto&... each) { blocks.addRow(each...); });
    return blocks.placed();
}

} // namespace loupe::graph
