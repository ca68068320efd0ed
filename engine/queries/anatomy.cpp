#include "engine/queries/anatomy.h"

#include "engine/collection/collection.h"

namespace loupe {

Norms NormsQuery::run(const Catalog& catalog, const Job& job) const {
    const auto model = catalog.at(tensor.collection).collection;
    const std::optional<Heads> heads = Heads::of(*model, model->tensors.at(tensor.number), job);
    return catalog.withValues(tensor, job, [&](const Tensor& values) { return Norms::of(values, heads, job); });
}

VocabularyQuery::Result VocabularyQuery::run(const Catalog& catalog, const Job& job) const {
    const auto model = catalog.at(tensor.collection).collection;
    return Vocabulary::of(*model, model->tensors.at(tensor.number), job);
}

} // namespace loupe
