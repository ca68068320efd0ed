#include "engine/tensor/sharing/relation.h"

#include "engine/tensor/sharing/footprint.h"
#include "engine/tensor/sharing/overlap.h"
#include "engine/tensor/tensor.h"

namespace loupe {
namespace {

/// Halves a view for as long as it meets the other.
struct Bisection {
    void search(const Layout& part, Index& corner) {
        constexpr std::int64_t workPerTest = 200;
        if (found.size() == most || --testsLeft < 0)
            return;
        const Overlap meets = overlap(part, itemSize, other.layout, other.itemSize, workPerTest);
        const auto longer = std::ranges::find_if(part.shape, [](std::int64_t length) { return length > 1; });
        if (meets == Overlap::Yes && longer == part.shape.end())
            found.push_back(corner);
        if (meets == Overlap::No || longer == part.shape.end())
            return;
        const auto axis = static_cast<int>(longer - part.shape.begin());
        const std::int64_t half = *longer / 2;
        search(part.sliced(axis, 0, half), corner);
        corner[axis] += half;
        search(part.sliced(axis, half, *longer - half), corner);
        corner[axis] -= half;
    }

    std::int64_t itemSize;
    const Placement& other;
    std::size_t most;
    std::int64_t testsLeft = 1000;
    std::vector<Index> found = {};
};

} // namespace

Placement placementOf(const Tensor& tensor) {
    return {tensor.layout(), tensor.type().size()};
}

Relation relation(const Placement& a, const Placement& b) {
    if (const Overlap found = overlap(a.layout, a.itemSize, b.layout, b.itemSize); found != Overlap::Yes)
        return found == Overlap::No ? Relation::Disjoint : Relation::Undecided;
    if (a.extent() != b.extent())
        return Relation::Overlapping;
    const std::vector both = {footprintOf(a.layout, a.itemSize), footprintOf(b.layout, b.itemSize)};
    if (both[0] == both[1])
        return Relation::SameElements;
    const Covered together = coveredBytes(both, a.extent());
    const auto coversAll = [&](const Layout& footprint) {
        const Covered alone = coveredBytes({&footprint, 1}, a.extent());
        return alone.exact && alone.bytes == together.bytes;
    };
    return together.exact && std::ranges::all_of(both, coversAll) ? Relation::SameElements : Relation::Overlapping;
}

Relation relation(const Tensor& a, const Tensor& b) {
    if (a.storage() == b.storage())
        return relation(placementOf(a), placementOf(b));
    return a.storage()->sharesBufferWith(*b.storage()) ? Relation::CopyOnWrite : Relation::Independent;
}

std::vector<Index> indicesMeeting(const Placement& view, const Placement& other, std::size_t most) {
    Bisection bisection{view.itemSize, other, most};
    Index corner(view.layout.rank());
    bisection.search(view.layout, corner);
    return std::move(bisection.found);
}

} // namespace loupe
