#include "engine/script/values/reachable_memory.h"

namespace loupe::script {

ReachableMemory::ReachableMemory(const Values& roots, std::uint64_t firstYoungerSerial) {
    for (const Value& root : roots)
        add(root);
    while (!m_unvisited.empty()) {
        const Object& object = *m_unvisited.back();
        m_unvisited.pop_back();
        const std::int64_t bytes = object.ownBytes();
        m_objectBytes += bytes;
        m_olderObjectBytes += object.serial() < firstYoungerSerial ? bytes : 0;
        object.declareHeld(*this);
    }
    m_seen = {};
}

void ReachableMemory::add(const Value& value) {
    // What has one owner is reached once, which spares most objects a place in the set.
    if (const Object* object = value.object();
        object && (object->weak_from_this().use_count() == 1 || m_seen.insert(object).second))
        m_unvisited.push_back(object);
}

void ReachableMemory::add(const Tensor& tensor) {
    note(tensor.storage()).viewedBytes += static_cast<double>(tensor.bytes());
}

ReachableMemory::Found& ReachableMemory::note(const std::shared_ptr<Storage>& storage) {
    return m_storages
        .try_emplace(storage->id(), Found{storage, storage->bufferId(), storage->inMemory() ? storage->size() : 0})
        .first->second;
}

} // namespace loupe::script
