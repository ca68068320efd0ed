#pragma once

#include "engine/catalog/catalog.h"
#include "engine/catalog/listing.h"
#include "engine/collection/collection.h"

namespace loupe {

/// What every query that opens a collection ends with.
inline std::shared_ptr<const Listing> addTo(Catalog& catalog, CollectionId id, Collection collection, const Job& job) {
    auto listing = std::make_shared<const Listing>(listingOf(collection, job));
    catalog.add(id, {std::make_shared<const Collection>(std::move(collection)), listing}, job);
    return listing;
}

} // namespace loupe
