#pragma once

#include "engine/script/values/value.h"
#include "engine/tensor/tensor.h"

#include <unordered_map>
#include <unordered_set>

namespace loupe::script {

/// The memory that can be reached from some values. What only a generator or a promise holds is missed.
class ReachableMemory {
public:
    struct Found {
        std::weak_ptr<Storage> storage;
        std::uint64_t buffer = 0;
        std::int64_t bytes = 0; ///< Of the buffer. 0 if it is in a file.
        double viewedBytes = 0; ///< Of the storage's tensors, as if each were a copy.
    };

    ReachableMemory() = default;

    /// Objects whose serial is below `firstYoungerSerial` are also counted apart.
    ReachableMemory(const Values& roots, std::uint64_t firstYoungerSerial);

    // For Object::declareHeld.
    void add(const Value& value);
    void add(const Tensor& tensor);
    void add(const std::shared_ptr<Storage>& storage) { note(storage); }

    /// By their ids.
    const std::unordered_map<std::uint64_t, Found>& storages() const { return m_storages; }

    // Roughly, of lists, strings and the like.
    std::int64_t objectBytes() const { return m_objectBytes; }
    std::int64_t olderObjectBytes() const { return m_olderObjectBytes; }

private:
    Found& note(const std::shared_ptr<Storage>& storage);

    std::vector<const Object*> m_unvisited;
    std::unordered_set<const Object*> m_seen;
    std::unordered_map<std::uint64_t, Found> m_storages;
    std::int64_t m_objectBytes = 0;
    std::int64_t m_olderObjectBytes = 0;
};

} // namespace loupe::script
