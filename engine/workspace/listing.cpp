#include "engine/workspace/listing.h"

#include "engine/formats/tensor_file.h"
#include "engine/platform/file.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/tensor/sharing.h"

#include <map>
#include <numeric>
#include <set>

namespace loupe {
namespace {

TensorInfo infoOf(const TensorEntry& entry, const TensorFile& file, bool sharded) {
    TensorInfo info{.name = entry.name,
                    .dtype = entry.dtype,
                    .shape = entry.shape,
                    .unsupported = entry.unsupported,
                    .bytes = entry.bytes,
                    .shard = sharded && entry.file ? toUtf8(entry.file->path().filename()) : "",
                    .blockLength = entry.blockLength,
                    .columnNames = entry.columnNames,
                    .storage = entry.storage,
                    .buffer = entry.storage};
    if (entry.values && entry.values->storage()->inMemory() && file.isInMemory())
        info.place = TensorInfo::Place::Memory;
    if (!entry.isPlain())
        info.kind = TensorInfo::Kind::Encoded;
    else if (file.holdsArrays())
        info.kind = TensorInfo::Kind::NumPy;
    if (entry.values) {
        info.valueType = entry.values->type();
        info.elements = entry.values->count();
    } else {
        info.findings.add(FindingKind::Unread);
    }
    if (entry.stored)
        info.layout = entry.stored->layout();
    return info;
}

/// Records what the tensors with those numbers, which are all the views of one storage, make of it.
void noteStorageUse(Listing& listing, const TensorFile& file, std::span<const std::uint32_t> numbers, const Job& job) {
    std::vector<const Tensor*> views;
    for (const std::uint32_t number : numbers)
        if (const Tensor* view = file.tensors[number].inStorage())
            views.push_back(view);
    const StorageUse use = storageUse(views, job);
    // What an op graph computed was never saved, so its views are no ties, and nothing is wasted.
    const bool isComputed = listing.inMemory && !listing.path.empty();
    if (isComputed)
        listing.bytes += views.front()->storage()->inMemory() ? views.front()->storage()->size() : 0;
    else
        listing.unusedBytes += use.unusedBytes;

    std::set<std::int64_t> tiedStarts;
    for (std::size_t view = 0; view < views.size(); ++view) {
        TensorInfo& info = listing.tensors[numbers[view]];
        info.storageBytes = info.layout ? views[view]->storage()->size() : info.bytes;
        info.unusedBytes = use.unusedBytes;
        info.viewsOfStorage = std::ssize(views);
        const bool tied = use.sharing[view] == StorageUse::Sharing::Tied;
        if (use.unusedBytes > 0 && !isComputed)
            info.findings.add(FindingKind::UnusedBytes);
        if (use.sharing[view] != StorageUse::Sharing::None && !isComputed)
            info.findings.add(tied ? FindingKind::Tied : FindingKind::Overlap);
        if (!tied || tiedStarts.insert(views[view]->extent().begin).second)
            listing.elements += static_cast<double>(info.elements);
    }
}

std::vector<Listing::TypeTotal> totalsByType(std::span<const TensorInfo> tensors) {
    std::map<std::string_view, Listing::TypeTotal> byName;
    for (const TensorInfo& info : tensors) {
        if (info.valueType) {
            Listing::TypeTotal& total = byName[info.dtype];
            total = {info.dtype, total.bytes + static_cast<double>(info.bytes)};
        }
    }
    std::vector<Listing::TypeTotal> totals;
    totals.reserve(byName.size());
    for (auto& [name, total] : byName)
        totals.push_back(std::move(total));
    std::ranges::stable_sort(totals, std::greater(), &Listing::TypeTotal::bytes);
    return totals;
}

} // namespace

Listing listingOf(const TensorFile& file, const Job& job) {
    static std::atomic<std::uint64_t> readings = 0;
    Listing listing{.path = toUtf8(file.path),
                    .format = file.format,
                    .reading = ++readings,
                    .inMemory = file.isInMemory(),
                    .hasGraph = file.model || file.graph,
                    .bytes = file.sizeOnDisk(),
                    .shards = file.shards,
                    .unusedBytes = file.strayBytes,
                    .metadata = file.metadata,
                    .otherValues = file.otherValues,
                    .omittedProperties = file.omittedProperties,
                    .caveats = file.caveats};
    std::ranges::transform(file.neighbours, std::back_inserter(listing.neighbours), toUtf8);
    listing.tensors.reserve(file.tensors.size());
    for (std::uint64_t revision = 0; const TensorEntry& entry : file.tensors)
        listing.tensors.emplace_back(infoOf(entry, file, listing.shards > 0)).revision = ++revision;
    listing.types = totalsByType(listing.tensors);

    std::vector<std::uint32_t> order(file.tensors.size());
    std::iota(order.begin(), order.end(), 0);
    const auto storageOf = [&](std::uint32_t number) { return listing.tensors[number].storage; };
    std::ranges::stable_sort(order, {}, storageOf);
    for (auto first = std::ranges::lower_bound(order, 0, {}, storageOf); first != order.end();) {
        job.throwIfCancelled();
        const auto end = std::find_if(first, order.end(),
                                      [&](std::uint32_t other) { return storageOf(other) != storageOf(*first); });
        noteStorageUse(listing, file, {first, end}, job);
        first = end;
    }

    std::ranges::stable_sort(order, naturalLess,
                             [&](std::uint32_t number) -> std::string_view { return listing.tensors[number].name; });
    listing.naturalOrder = std::move(order);
    listing.tree = NameTree(listing.tensors, listing.naturalOrder);
    return listing;
}

} // namespace loupe
