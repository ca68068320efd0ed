#include "engine/analysis/sharing.h"

#include "engine/tensor/overlap.h"
#include "engine/tensor/tensor.h"

#include <map>
#include <numeric>

namespace loupe {
namespace {

/// The bytes that a tensor covers, in one form whatever its shape, type and order of axes: a layout of single bytes.
Layout footprintOf(const Tensor& tensor) {
    Layout bytes = StorageOrder(tensor.layout()).layout();
    bytes.shape.push_back(tensor.type().size());
    bytes.strides.push_back(1);
    return bytes.merged();
}

void appendRuns(std::vector<Range>& runs, const Layout& footprint, int axis, std::int64_t offset) {
    if (axis == footprint.rank())
        runs.push_back({offset, offset + 1});
    else if (axis + 1 == footprint.rank() && footprint.strides[axis] == 1)
        runs.push_back({offset, offset + footprint.shape[axis]});
    else
        for (std::int64_t step = 0; step < footprint.shape[axis]; ++step)
            appendRuns(runs, footprint, axis + 1, offset + step * footprint.strides[axis]);
}

std::int64_t usedBytes(const std::vector<Layout>& footprints) {
    if (footprints.size() == 1 && selfOverlap(footprints[0], 1) == Overlap::No)
        return footprints[0].count();

    std::int64_t runsLeft = 1 << 20;
    std::vector<Range> runs;
    for (const Layout& footprint : footprints) {
        const bool endsInRun = footprint.rank() > 0 && footprint.strides.back() == 1;
        const std::int64_t count = footprint.count() / (endsInRun ? footprint.shape.back() : 1);
        if (count <= runsLeft) {
            runsLeft -= count;
            appendRuns(runs, footprint, 0, footprint.offset);
        } else {
            runs.push_back(footprint.extent(1));
        }
    }
    std::ranges::sort(runs, {}, &Range::begin);
    std::int64_t used = 0;
    std::int64_t reached = 0;
    for (const Range run : runs) {
        used += std::max<std::int64_t>(0, run.end - std::max(run.begin, reached));
        reached = std::max(reached, run.end);
    }
    return used;
}

/// Sweeps the footprints by their extents, and solves exactly only for those whose extents meet.
std::vector<bool> overlapsAnother(const std::vector<Layout>& footprints, const Job& job) {
    constexpr std::size_t mostNeighbours = 64; // Keeps the time linear when thousands of columns interleave.
    constexpr std::int64_t workPerPair = 1000;
    std::vector<std::size_t> order(footprints.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t number) { return footprints[number].offset; });

    std::vector<bool> overlaps(footprints.size());
    std::vector<std::pair<std::size_t, std::int64_t>> open; // With the end of each one's extent.
    for (const std::size_t number : order) {
        job.throwIfCancelled();
        const Layout& footprint = footprints[number];
        std::erase_if(open, [&](const auto& each) { return each.second <= footprint.offset; });
        for (const auto& [other, end] : open)
            if (!(overlaps[number] && overlaps[other]) &&
                overlap(footprint, 1, footprints[other], 1, workPerPair) == Overlap::Yes)
                overlaps[number] = overlaps[other] = true;
        if (open.size() < mostNeighbours)
            open.emplace_back(number, footprint.extent(1).end);
    }
    return overlaps;
}

} // namespace

Relation relation(const Tensor& a, const Tensor& b) {
    switch (overlap(a, b)) {
    case Overlap::No: return Relation::Disjoint;
    case Overlap::Undecided: return Relation::Undecided;
    case Overlap::Yes: break;
    }
    return footprintOf(a) == footprintOf(b) ? Relation::SameElements : Relation::Overlapping;
}

std::vector<std::size_t> firstIdentical(std::span<const Tensor* const> tensors) {
    const auto before = [](const Tensor* a, const Tensor* b) {
        const auto key = [](const Tensor& t) {
            return std::tuple(t.storage().get(), t.type().scalar(), t.type().size(), t.type().byteSwapped(),
                              t.isConjugated(), t.isNegated());
        };
        return key(*a) != key(*b) ? key(*a) < key(*b) : a->layout() < b->layout();
    };
    std::map<const Tensor*, std::size_t, decltype(before)> seen(before);
    std::vector<std::size_t> first(tensors.size());
    for (std::size_t number = 0; number < tensors.size(); ++number)
        first[number] = tensors[number] ? seen.try_emplace(tensors[number], number).first->second : number;
    return first;
}

StorageUse storageUse(std::span<const Tensor* const> views, const Job& job) {
    StorageUse use{.sharing = std::vector(views.size(), StorageUse::Sharing::None)};
    const Tensor& first = *views.front();
    if (views.size() == 1 && first.layout().isRowMajor(first.type().size())) { // Nearly every tensor of every file.
        use.unusedBytes = first.storage()->size() - first.extent().size();
        return use;
    }

    std::map<Layout, std::vector<std::size_t>> viewsByFootprint;
    for (std::size_t view = 0; view < views.size(); ++view)
        if (!views[view]->extent().empty())
            viewsByFootprint[footprintOf(*views[view])].push_back(view);
    std::vector<Layout> footprints;
    footprints.reserve(viewsByFootprint.size());
    for (const auto& [footprint, members] : viewsByFootprint)
        footprints.push_back(footprint);

    const std::vector<bool> overlaps = overlapsAnother(footprints, job);
    for (std::size_t number = 0; const auto& [footprint, members] : viewsByFootprint) {
        if (members.size() > 1 || overlaps[number])
            for (const std::size_t view : members)
                use.sharing[view] = members.size() > 1 ? StorageUse::Sharing::Tied : StorageUse::Sharing::Overlapping;
        ++number;
    }
    use.unusedBytes = first.storage()->size() - usedBytes(footprints);
    return use;
}

} // namespace loupe
