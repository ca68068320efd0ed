#pragma once

#include "engine/tensor/storage.h"

#include <unordered_map>
#include <vector>

namespace loupe {

/// While it lives, keeps whatever its thread overwrites in storages that are older than it, so that it can be put back.
class WriteJournal {
public:
    explicit WriteJournal(const Job& job);
    ~WriteJournal();
    WriteJournal(const WriteJournal&) = delete;
    WriteJournal& operator=(const WriteJournal&) = delete;

    /// The youngest journal of this thread, or null.
    static WriteJournal* current();

    /// Storage::write calls this before `range` changes.
    void save(Storage& storage, Range range);

    void rollBack();

private:
    struct Saved {
        std::weak_ptr<Storage> storage;
        std::string_view lastWriter;
        std::shared_ptr<Buffer> whole; ///< If the write gives the storage another buffer anyway, no byte is copied.
        std::vector<bool> hasPage;
        std::vector<std::pair<std::int64_t, Buffer>> runs; ///< Of pages, each with its offset.
    };

    const Job* m_job;
    std::uint64_t m_firstYoungerId;
    WriteJournal* m_outer;
    std::unordered_map<std::uint64_t, Saved> m_saved;
};

} // namespace loupe
