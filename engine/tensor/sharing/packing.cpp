#include "engine/tensor/sharing/packing.h"

#include "engine/platform/checked.h"
#include "engine/tensor/gather.h"
#include "engine/tensor/sharing/footprint.h"
#include "engine/tensor/sharing/overlap.h"
#include "engine/tensor/sharing/sharing.h"
#include "engine/tensor/tensor.h"

#include <map>
#include <numeric>
#include <set>

namespace loupe {
namespace {

/// Some bytes of a storage, in the row-major order of `kept`. Those outside all the footprints read as zeros.
class PackedSource final : public Source {
public:
    PackedSource(std::shared_ptr<const Storage> storage, Layout kept, std::int64_t size, std::vector<Layout> footprints)
        : Source(size), m_storage(std::move(storage)), m_kept(std::move(kept)), m_footprints(std::move(footprints)) {}

private:
    static void copy(const StorageReader& reader, const Layout& kept, std::int64_t offset, Bytes out) {
        const std::int64_t rowBytes = kept.count() / kept.shape[0];
        while (!out.empty()) {
            const std::int64_t rows = offset % rowBytes == 0 ? std::ssize(out) / rowBytes : 0;
            const std::int64_t count =
                rows > 0 ? rows * rowBytes : std::min<std::int64_t>(std::ssize(out), rowBytes - offset % rowBytes);
            if (rows > 0)
                gather(reader, kept.sliced(0, offset / rowBytes, rows), 1, out.first(count));
            else
                copy(reader, kept.selected(0, offset / rowBytes), offset % rowBytes, out.first(count));
            offset += count;
            out = out.subspan(count);
        }
    }

    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        Scratch scratch;
        const Bytes all = scratch.take(std::ssize(out));
        copy(StorageReader(m_storage, job), m_kept, offset, all);
        std::ranges::fill(out, std::byte{0});
        for (const Layout& footprint : m_footprints)
            forEachRun(footprint, {offset, offset + std::ssize(out)}, [&](Range run) {
                std::ranges::copy(all.subspan(run.begin - offset, run.size()), out.begin() + (run.begin - offset));
            });
    }

    std::shared_ptr<const Storage> m_storage;
    Layout m_kept;
    std::vector<Layout> m_footprints;
};

std::int64_t reachOf(const std::vector<Placement>& views) {
    return std::ranges::max(views, {}, [](const Placement& view) { return view.extent().end; }).extent().end;
}

/// Takes the storage for rows of some stride's length that no view runs across, and drops the end of each row.
/// Returns the bytes that are kept, and rewrites the views for a storage of those alone.
Layout squeeze(std::vector<Placement>& views) {
    constexpr std::size_t mostTried = 32;
    const std::int64_t reach = reachOf(views);
    std::set<std::int64_t, std::greater<>> periods;
    for (const Placement& view : views)
        for (const std::int64_t stride : view.layout.strides)
            if (stride > view.itemSize && periods.size() < mostTried)
                periods.insert(stride);
    for (const std::int64_t period : periods) {
        std::vector<Placement> inRow = views;
        for (Placement& view : inRow) {
            view.layout.offset %= period;
            for (std::int64_t& stride : view.layout.strides)
                stride %= period;
        }
        if (reachOf(inRow) > period)
            continue;
        const Layout row = squeeze(inRow);
        for (std::size_t view = 0; view < views.size(); ++view) {
            Layout& layout = views[view].layout;
            layout.offset = layout.offset / period * row.count() + inRow[view].layout.offset;
            for (int axis = 0; axis < layout.rank(); ++axis)
                layout.strides[axis] = layout.strides[axis] / period * row.count() + inRow[view].layout.strides[axis];
        }
        return Layout{{divideRoundingUp(reach, period)}, {period}}.nested(row);
    }
    return {{reach}, {1}};
}

void packTogether(std::span<Tensor* const> tensors) {
    const Tensor first = *tensors.front();
    const std::int64_t origin =
        std::ranges::min(tensors, {}, [](const Tensor* each) { return each->layout().offset; })->layout().offset;
    std::vector<Placement> views;
    for (const Tensor* tensor : tensors) {
        Layout& layout = views.emplace_back(placementOf(*tensor)).layout;
        layout.offset -= origin;
        for (int axis = 0; axis < layout.rank(); ++axis)
            layout.strides[axis] = layout.shape[axis] > 1 ? layout.strides[axis] : 0;
    }
    Layout kept = squeeze(views);
    kept.offset = origin;
    if (tensors.size() == 1 && reachOf(views) > first.bytes()) {
        kept = first.layout().nested({{first.type().size()}, {1}});
        views[0].layout = Layout::rowMajor(first.shape(), first.type().size());
    }
    std::set<Layout> footprints;
    for (const Placement& view : views)
        footprints.insert(footprintOf(view.layout, view.itemSize));
    const auto storage = std::make_shared<Storage>(Buffer(std::make_shared<PackedSource>(
        first.storage(), kept.merged(), reachOf(views), std::vector(footprints.begin(), footprints.end()))));
    for (std::size_t view = 0; view < views.size(); ++view) {
        Tensor moved(tensors[view]->type(), views[view].layout, storage);
        moved = tensors[view]->isConjugated() ? moved.conjugated() : moved;
        *tensors[view] = tensors[view]->isNegated() ? moved.negated() : moved;
    }
}

} // namespace

void packViews(std::span<Tensor* const> views, const Job& job) {
    if (storageUse(views, job).unusedBytes == 0)
        return;
    std::vector<std::size_t> leaders(views.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&](std::size_t view) {
        while (leaders[view] != view)
            view = leaders[view] = leaders[leaders[view]];
        return view;
    };
    const bool allAreKnown = forEachOverlap(views, job, [&](std::size_t a, std::size_t b) {
        leaders[leaderOf(b)] = leaderOf(a);
        return true;
    });
    std::map<std::size_t, std::vector<Tensor*>> clusters;
    for (std::size_t view = 0; view < views.size(); ++view) {
        if (views[view]->extent().empty())
            *views[view] = Tensor::zeros(views[view]->type(), views[view]->shape());
        else
            clusters[allAreKnown ? leaderOf(view) : 0].push_back(views[view]);
    }
    for (const auto& cluster : clusters)
        packTogether(cluster.second);
}

} // namespace loupe
