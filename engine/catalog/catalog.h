#pragma once

#include "engine/catalog/ids.h"

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace loupe {

class Job;
class Tensor;
struct Collection;
struct Listing;

/// The owner of the collections that are open. Whoever shows one or asks about it holds its id. Thread-safe.
class Catalog {
public:
    /// Neither ever changes.
    struct Entry {
        std::shared_ptr<const Collection> collection;
        std::shared_ptr<const Listing> listing;
    };

    CollectionId newId() { return ++m_lastId; }

    /// Adds nothing once `job` is cancelled. So whoever cancels it and then removes the id leaves nothing behind.
    void add(CollectionId id, Entry entry, const Job& job);

    /// Returns what was there, which may be slow to free.
    Entry remove(CollectionId id);

    std::optional<Entry> find(CollectionId id) const;

    /// Throws Cancelled if it has been closed or revised, since nobody wants an answer about it then.
    Entry at(CollectionId id) const;

    /// Returns `work(values)`. It makes sure, before and after, that the tensor's file has not changed.
    template <typename Work>
    auto withValues(TensorId tensor, const Job& job, const Work& work) const {
        std::invoke_result_t<Work, const Tensor&> result;
        visitValues(tensor, job, [&](const Tensor& values) { result = work(values); });
        return result;
    }

private:
    void visitValues(TensorId tensor, const Job& job, const std::function<void(const Tensor&)>& visit) const;

    std::atomic<CollectionId> m_lastId = 0;
    mutable std::mutex m_mutex;
    std::map<CollectionId, Entry> m_entries;
};

} // namespace loupe
