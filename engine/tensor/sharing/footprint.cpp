#include "engine/tensor/sharing/footprint.h"

#include "engine/platform/checked.h"

#include <map>
#include <numeric>

namespace loupe {
namespace {

using Footprints = std::vector<Layout>;

/// From the first byte of one of the footprint's rows, which its first axis counts, to just past the last.
std::int64_t rowBytes(const Layout& footprint) {
    std::int64_t bytes = 1;
    for (int axis = 1; axis < footprint.rank(); ++axis)
        bytes += (footprint.shape[axis] - 1) * footprint.strides[axis];
    return bytes;
}

/// The rows whose extents meet `range`.
Range rowsMeeting(const Layout& footprint, Range range) {
    const std::int64_t stride = footprint.strides[0];
    const std::int64_t before = std::max<std::int64_t>(range.begin - footprint.offset - rowBytes(footprint) + 1, 0);
    const std::int64_t upTo = std::max<std::int64_t>(range.end - footprint.offset, 0);
    return {divideRoundingUp(before, stride), std::min(footprint.shape[0], divideRoundingUp(upTo, stride))};
}

/// The distance after which the pattern of all the footprints repeats throughout `range`, if it does at least once.
std::optional<std::int64_t> periodOf(const Footprints& footprints, Range range) {
    std::int64_t period = 1;
    for (const Layout& footprint : footprints) {
        const std::int64_t stride = footprint.strides[0];
        const std::int64_t gap = stride - rowBytes(footprint);
        const Range extent = footprint.extent(1);
        const std::int64_t factor = stride / std::gcd(period, stride);
        if (!Range{extent.begin - gap, extent.end + gap}.contains(range) || factor > range.size() / 2 / period)
            return std::nullopt;
        period *= factor;
    }
    return period;
}

/// Counts few runs one by one, a pattern that repeats by one of its periods, and anything else in halves.
class Counter {
public:
    explicit Counter(std::size_t footprints) : m_work((1 << 22) + 64 * static_cast<std::int64_t>(footprints)) {}

    bool exact() const { return m_exact; }

    Footprints clipped(std::span<const Layout> footprints, Range range) {
        Footprints kept;
        for (const Layout& footprint : footprints)
            clip(footprint, range, kept);
        return kept;
    }

    std::int64_t count(std::span<const Layout> all, Range range) {
        const Footprints footprints = clipped(all, range);
        const auto fills = [&](const Layout& each) { return each.rank() == 1 && each.extent(1).contains(range); };
        if (footprints.empty() || std::ranges::any_of(footprints, fills))
            return footprints.empty() ? 0 : range.size();
        if (m_work < 0) {
            m_exact = false;
            return range.size();
        }
        double runs = 0;
        for (const Layout& footprint : footprints)
            runs += std::accumulate(footprint.shape.begin(), footprint.shape.end() - 1, 1.0, std::multiplies());
        if (runs <= static_cast<double>(4 * footprints.size() + 64) || range.size() == 1)
            return countRuns(footprints, range, runs);
        if (const auto period = periodOf(footprints, range))
            return range.size() / *period * count(footprints, {range.begin, range.begin + *period}) +
                   count(footprints, {range.end - range.size() % *period, range.end});
        const std::int64_t middle = range.begin + range.size() / 2;
        return count(footprints, {range.begin, middle}) + count(footprints, {middle, range.end});
    }

private:
    void clip(const Layout& footprint, Range range, Footprints& kept) {
        --m_work;
        const Range rows = rowsMeeting(footprint, range);
        if (rows.empty() || range.empty())
            return;
        if (footprint.rank() == 1 || rows.size() > 2 || m_work < 0)
            return kept.push_back(footprint.sliced(0, rows.begin, rows.size()));
        for (std::int64_t row = rows.begin; row < rows.end; ++row)
            clip(footprint.selected(0, row), range, kept);
    }

    std::int64_t countRuns(const Footprints& footprints, Range range, double expected) {
        m_work -= static_cast<std::int64_t>(std::min(expected, 1e18));
        if (range.size() == 1 && m_work < 0) {
            m_exact = false;
            return 1;
        }
        std::vector<Range> runs;
        for (const Layout& footprint : footprints)
            forEachRun(footprint, range, [&](Range run) { runs.push_back(run); });
        std::ranges::sort(runs, {}, &Range::begin);
        std::int64_t bytes = 0;
        for (std::int64_t reached = range.begin; const Range run : runs) {
            bytes += std::max<std::int64_t>(0, run.end - std::max(run.begin, reached));
            reached = std::max(reached, run.end);
        }
        return bytes;
    }

    std::int64_t m_work;
    bool m_exact = true;
};

void fillBins(Counter& counter, std::span<const Layout> footprints, Range range, std::span<float> bins) {
    if (range.empty())
        return;
    if (bins.size() == 1) {
        bins[0] = static_cast<float>(counter.count(footprints, range)) / static_cast<float>(range.size());
        return;
    }
    const Footprints inside = counter.clipped(footprints, range);
    const std::int64_t count = std::ssize(bins);
    const std::int64_t half = count / 2;
    const std::int64_t middle = range.begin + range.size() / count * half + range.size() % count * half / count;
    fillBins(counter, inside, {range.begin, middle}, bins.first(half));
    fillBins(counter, inside, {middle, range.end}, bins.subspan(half));
}

/// As if each footprint lay evenly over its extent, and none overlapped.
void spreadEvenly(std::span<const Layout> footprints, std::int64_t storageBytes, std::span<float> bins) {
    const double perBin = static_cast<double>(storageBytes) / static_cast<double>(bins.size());
    std::vector<double> shares(bins.size());
    for (const Layout& footprint : footprints) {
        const Range extent = footprint.extent(1);
        const double density = static_cast<double>(footprint.count()) / static_cast<double>(extent.size());
        const double begin = static_cast<double>(extent.begin) / perBin;
        const double end = static_cast<double>(extent.end) / perBin;
        for (auto bin = static_cast<std::size_t>(begin); bin < bins.size() && static_cast<double>(bin) < end; ++bin)
            shares[bin] +=
                density * (std::min(end, static_cast<double>(bin + 1)) - std::max(begin, static_cast<double>(bin)));
    }
    std::ranges::transform(shares, bins.begin(), [](double share) { return static_cast<float>(std::min(share, 1.0)); });
}

/// Where in a row of `period` bytes each footprint lies.
std::vector<Range> placesInRow(std::span<const Layout> footprints, std::int64_t period) {
    std::vector<Range> places;
    places.reserve(footprints.size());
    for (const Layout& footprint : footprints) {
        Range place{footprint.offset % period, footprint.offset % period + 1};
        for (int axis = 0; axis < footprint.rank(); ++axis)
            place.end += (footprint.shape[axis] - 1) * (footprint.strides[axis] % period);
        places.push_back(place.end <= period ? place : Range{0, period});
    }
    return places;
}

std::int64_t pairsApart(std::vector<Range> ranges) {
    std::ranges::sort(ranges, {}, &Range::begin);
    std::int64_t pairs = 0;
    for (const Range range : ranges)
        pairs += ranges.end() - std::ranges::lower_bound(ranges, range.end, {}, &Range::begin);
    return pairs;
}

/// A range for each footprint, such that two overlap only if their ranges do, and few others' ranges do.
std::vector<Range> tellingRanges(std::span<const Layout> footprints) {
    std::vector<Range> extents;
    std::map<std::int64_t, std::int64_t> strideCounts;
    for (const Layout& footprint : footprints) {
        extents.push_back(footprint.extent(1));
        if (footprint.rank() > 1)
            ++strideCounts[footprint.strides[0]];
    }
    if (strideCounts.empty())
        return extents;
    const auto commonest = std::ranges::max_element(strideCounts, {}, [](const auto& each) { return each.second; });
    std::vector<Range> places = placesInRow(footprints, commonest->first);
    return pairsApart(places) > pairsApart(extents) ? places : extents;
}

} // namespace

Layout footprintOf(const Layout& layout, std::int64_t itemSize) {
    std::vector<std::pair<std::int64_t, std::int64_t>> axes; // Each stride with its length.
    for (int axis = 0; axis < layout.rank(); ++axis)
        if (layout.shape[axis] > 1 && layout.strides[axis] != 0)
            axes.emplace_back(std::abs(layout.strides[axis]), layout.shape[axis]);
    std::ranges::sort(axes);

    Layout footprint{{itemSize}, {1}, layout.extent(itemSize).begin};
    for (const auto& [stride, length] : axes) {
        // An axis only lengthens a finer one that fills the gaps between its steps.
        int finer = 0;
        while (finer < footprint.rank() &&
               (stride % footprint.strides[finer] != 0 || stride / footprint.strides[finer] > footprint.shape[finer]))
            ++finer;
        if (finer < footprint.rank()) {
            footprint.shape[finer] += stride / footprint.strides[finer] * (length - 1);
        } else {
            footprint.shape.push_back(length);
            footprint.strides.push_back(stride);
        }
    }
    std::ranges::reverse(footprint.shape);
    std::ranges::reverse(footprint.strides);
    return footprint;
}

void forEachRun(const Layout& footprint, Range range, const std::function<void(Range)>& visit) {
    const Range rows = rowsMeeting(footprint, range);
    if (footprint.rank() == 1)
        return rows.empty() ? void() : visit({footprint.offset + rows.begin, footprint.offset + rows.end});
    Layout row = footprint.selected(0, 0);
    for (std::int64_t number = rows.begin; number < rows.end; ++number) {
        row.offset = footprint.offset + number * footprint.strides[0];
        forEachRun(row, range, visit);
    }
}

Covered coveredBytes(std::span<const Layout> footprints, Range range) {
    Counter counter(footprints.size());
    const std::int64_t bytes = counter.count(footprints, range);
    return {bytes, counter.exact()};
}

std::vector<float> coverageOf(std::span<const Layout> footprints, std::int64_t storageBytes, int bins) {
    std::vector<float> shares(std::min<std::int64_t>(bins, storageBytes));
    constexpr std::size_t mostCounted = 200;
    Counter counter(footprints.size());
    footprints.size() > mostCounted ? spreadEvenly(footprints, storageBytes, shares)
                                    : fillBins(counter, footprints, {0, storageBytes}, shares);
    return shares;
}

void forEachClosePair(std::span<const Layout> footprints, std::size_t mostNeighbours,
                      const std::function<bool(std::size_t, std::size_t)>& visit) {
    const std::vector<Range> ranges = tellingRanges(footprints);
    std::vector<std::size_t> order(ranges.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t number) { return ranges[number].begin; });
    std::vector<std::size_t> open;
    for (const std::size_t number : order) {
        std::erase_if(open, [&](std::size_t other) { return ranges[other].end <= ranges[number].begin; });
        for (const std::size_t other : open)
            if (!visit(std::min(number, other), std::max(number, other)))
                return;
        if (open.size() < mostNeighbours)
            open.push_back(number);
    }
}

} // namespace loupe
