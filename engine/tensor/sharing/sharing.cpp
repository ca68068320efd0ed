#include "engine/tensor/sharing/sharing.h"

#include "engine/tensor/sharing/footprint.h"
#include "engine/tensor/sharing/overlap.h"
#include "engine/tensor/tensor.h"

#include <map>
#include <numeric>

namespace loupe {
namespace {

Layout footprintOf(const Tensor& tensor) {
    return footprintOf(tensor.layout(), tensor.type().size());
}

std::vector<bool> overlapsAnother(const std::vector<Layout>& footprints, const Job& job) {
    constexpr std::size_t mostNeighbours = 64; // Keeps the time linear when thousands of views all overlap.
    constexpr std::int64_t workPerPair = 1000;
    std::vector<bool> overlaps(footprints.size());
    forEachClosePair(footprints, mostNeighbours, [&](std::size_t a, std::size_t b) {
        job.throwIfCancelled();
        if ((!overlaps[a] || !overlaps[b]) && overlap(footprints[a], 1, footprints[b], 1, workPerPair) == Overlap::Yes)
            overlaps[a] = overlaps[b] = true;
        return true;
    });
    return overlaps;
}

} // namespace

bool forEachOverlap(std::span<const Tensor* const> views, const Job& job,
                    const std::function<bool(std::size_t, std::size_t)>& visit) {
    std::vector<Layout> footprints;
    std::vector<std::size_t> numbers;
    for (std::size_t view = 0; view < views.size(); ++view) {
        if (!views[view]->extent().empty()) {
            footprints.push_back(footprintOf(*views[view]));
            numbers.push_back(view);
        }
    }
    std::int64_t testsLeft = 5'000'000;
    bool goesOn = true;
    forEachClosePair(footprints, footprints.size(), [&](std::size_t a, std::size_t b) {
        job.throwIfCancelled();
        goesOn = --testsLeft >= 0 &&
                 (overlap(footprints[a], 1, footprints[b], 1) == Overlap::No || visit(numbers[a], numbers[b]));
        return goesOn;
    });
    return goesOn;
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
    use.unusedBytes = first.storage()->size() - coveredBytes(footprints, {0, first.storage()->size()}).bytes;
    return use;
}

} // namespace loupe
