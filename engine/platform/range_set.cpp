#include "engine/platform/range_set.h"

namespace loupe {

void RangeSet::add(Range range) {
    if (range.empty())
        return;
    auto next = m_ends.upper_bound(range.end);
    while (next != m_ends.begin() && std::prev(next)->second >= range.begin) {
        const auto touching = std::prev(next);
        range = {std::min(range.begin, touching->first), std::max(range.end, touching->second)};
        m_ends.erase(touching);
    }
    m_ends.emplace_hint(next, range.begin, range.end);
}

void RangeSet::remove(Range range) {
    for (const Range part : within(range)) {
        const auto [begin, end] = *std::prev(m_ends.upper_bound(part.begin));
        m_ends.erase(begin);
        add({begin, part.begin});
        add({part.end, end});
    }
}

std::vector<Range> RangeSet::within(Range range) const {
    std::vector<Range> parts;
    auto each = m_ends.upper_bound(range.begin);
    for (each = each == m_ends.begin() ? each : std::prev(each); each != m_ends.end() && each->first < range.end;
         ++each)
        if (const Range common = range.intersected({each->first, each->second}); !common.empty())
            parts.push_back(common);
    return parts;
}

std::vector<Range> RangeSet::gapsIn(Range range) const {
    std::vector<Range> gaps;
    for (const Range part : within(range)) {
        if (range.begin < part.begin)
            gaps.push_back({range.begin, part.begin});
        range.begin = part.end;
    }
    if (!range.empty())
        gaps.push_back(range);
    return gaps;
}

} // namespace loupe
