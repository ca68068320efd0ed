#pragma once

#include "engine/platform/bytes.h"

#include <map>
#include <vector>

namespace loupe {

/// A set of positions, kept as ranges that neither overlap nor touch.
class RangeSet {
public:
    bool empty() const { return m_ends.empty(); }
    std::size_t rangeCount() const { return m_ends.size(); }
    void add(Range range);
    void remove(Range range);

    /// The parts of `range` that are in the set, or that are not, in order.
    std::vector<Range> within(Range range) const;
    std::vector<Range> gapsIn(Range range) const;

private:
    std::map<std::int64_t, std::int64_t> m_ends; ///< By their beginnings.
};

} // namespace loupe
