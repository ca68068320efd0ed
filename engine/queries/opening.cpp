#include "engine/queries/opening.h"

#include "engine/catalog/listing.h"
#include "engine/compare/comparison.h"
#include "engine/formats/registry.h"
#include "engine/platform/paths.h"

namespace loupe {
namespace {

std::shared_ptr<const Listing> addTo(Catalog& catalog, CollectionId id, Collection collection, const Job& job) {
    auto listing = std::make_shared<const Listing>(listingOf(collection, job));
    catalog.add(id, {std::make_shared<const Collection>(std::move(collection)), listing}, job);
    return listing;
}

} // namespace

std::vector<std::string_view> extensionsToOpen() {
    return knownExtensions();
}

OpenFileQuery::Result OpenFileQuery::run(Catalog& catalog, const Job& job) const {
    return addTo(catalog, id, openTensorFile(pathFromUtf8(path), job), job);
}

OpenPairQuery::Result OpenPairQuery::run(Catalog& catalog, const Job& job) const {
    return addTo(catalog, id, comparison->viewOf(pair), job);
}

OpenPartsQuery::Result OpenPartsQuery::run(Catalog& catalog, const Job& job) const {
    const auto file = catalog.at(tensor.collection).collection;
    const TensorEntry& whole = file->tensors.at(tensor.number);
    Collection parts;
    parts.key = {CollectionKind::Parts, whole.name};
    parts.origins = file->origins;
    for (const auto& [name, values] : whole.parts) {
        TensorEntry part = TensorEntry::plain(values);
        part.name = name;
        part.origin = whole.origin;
        parts.add(std::move(part));
    }
    parts.numberStorages();
    return addTo(catalog, id, std::move(parts), job);
}

std::monostate UnchangedQuery::run(const Catalog& catalog, const Job& /*job*/) const {
    catalog.at(id).collection->requireUnchanged();
    return {};
}

} // namespace loupe
