#include "engine/queries/relatives.h"

#include "engine/collection/collection.h"

namespace loupe {

std::vector<Relative> RelativesQuery::run(const Catalog& catalog, const Job& job) const {
    const std::shared_ptr<const Collection> collection = catalog.at(tensor.collection).collection;
    const TensorEntry& own = collection->tensors.at(tensor.number);
    std::vector<Relative> found;
    for (std::size_t number = 0; number < collection->tensors.size() && found.size() < most; ++number) {
        job.throwIfCancelled();
        const TensorEntry& other = collection->tensors[number];
        if (number != tensor.number && own.storage >= 0 && other.storage == own.storage)
            found.push_back({number, relation(*own.inStorage(), *other.inStorage())});
    }
    return found;
}

} // namespace loupe
