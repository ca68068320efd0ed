#include "engine/catalog/catalog.h"

#include "engine/analysis/walk.h"
#include "engine/collection/collection.h"

namespace loupe {

void Catalog::add(CollectionId id, Entry entry, const Job& job) {
    const std::scoped_lock lock(m_mutex);
    job.throwIfCancelled();
    m_entries.emplace(id, std::move(entry));
}

Catalog::Entry Catalog::remove(CollectionId id) {
    const std::scoped_lock lock(m_mutex);
    auto removed = m_entries.extract(id);
    return removed ? std::move(removed.mapped()) : Entry();
}

std::optional<Catalog::Entry> Catalog::find(CollectionId id) const {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_entries.find(id);
    return found != m_entries.end() ? std::optional(found->second) : std::nullopt;
}

Catalog::Entry Catalog::at(CollectionId id) const {
    if (std::optional<Entry> entry = find(id))
        return std::move(*entry);
    throw Cancelled();
}

void Catalog::visitValues(TensorId tensor, const Job& job, const std::function<void(const Tensor&)>& visit) const {
    const std::shared_ptr<const Collection> collection = at(tensor.collection).collection;
    const TensorEntry& entry = collection->tensors.at(tensor.number);
    if (!entry.values)
        fail("{}", entry.unsupported);
    const auto requireUnchanged = [&] { entry.origin ? entry.origin->requireUnchanged() : void(); };
    requireUnchanged();
    job.expect(static_cast<double>(elementsToWalk(*entry.values)));
    visit(*entry.values);
    requireUnchanged();
}

} // namespace loupe
