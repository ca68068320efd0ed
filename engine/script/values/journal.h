#pragma once

#include "engine/script/values/value.h"
#include "engine/tensor/write_journal.h"

#include <unordered_set>

namespace loupe::script {

/// While it lives, keeps what its thread changes in objects and storages that are older than it.
class Journal {
public:
    explicit Journal(const Job& job);
    ~Journal();
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;

    /// The way to change an object. `state` is the member that holds all that can change in `owner`.
    template <typename State>
    static State& changing(Object& owner, State& state) {
        if (Journal* journal = firstChangeOf(owner))
            journal->m_restorers.push_back([&state, before = state, alive = owner.weak_from_this()] {
                if (!alive.expired())
                    state = before;
            });
        return state;
    }

    void rollBack();

private:
    /// The thread's journal, if it has yet to save this object.
    static Journal* firstChangeOf(const Object& object);

    WriteJournal m_bytes;
    std::uint64_t m_firstYoungerSerial;
    Journal* m_outer;
    std::unordered_set<std::uint64_t> m_saved;
    std::vector<std::function<void()>> m_restorers;
};

} // namespace loupe::script
