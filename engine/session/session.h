#pragma once

#include "engine/catalog/catalog.h"
#include "engine/jobs/ticket.h"

namespace loupe {

class ConsoleQueue;
class Scheduler;

/// The interface's way to the engine. It deals in ids and plain values, and no call waits.
class Session {
public:
    /// `deliver` has a function run on the interface thread, later. It is called from other threads.
    explicit Session(std::function<void(std::function<void()>)> deliver, int threads = 0);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    /// A query is a struct in engine/queries, with a `Result`, a `priority` and `run(catalog, job)`.
    template <typename Query>
    Ticket ask(Query query, Reply<typename Query::Result> reply) {
        return compute<typename Query::Result>(
            Query::priority, [this, query = std::move(query)](const Job& job) { return query.run(m_catalog, job); },
            std::move(reply));
    }

    /// Runs work of the interface's own, such as sorting or colouring, off its thread. It must capture values only.
    template <typename Result>
    Ticket compute(Priority priority, std::function<Result(const Job&)> work, Reply<Result> reply) {
        return start(
            priority,
            [work = std::move(work), done = std::move(reply.done)](const Job& job) -> std::function<void()> {
                return [done, result = std::make_shared<Result>(work(job))] { done(std::move(*result)); };
            },
            std::move(reply.failed));
    }

    ConsoleQueue& console() { return *m_console; }

    CollectionId newCollectionId() { return m_catalog.newId(); }
    void close(CollectionId id) { discard(std::make_shared<Catalog::Entry>(m_catalog.remove(id))); }

    /// Lets go of something that is slow to free, off the interface thread.
    void discard(std::shared_ptr<const void> garbage);

    /// Whether every query has been answered or dropped.
    bool idle() const;

private:
    Ticket start(Priority priority, std::function<std::function<void()>(const Job&)> work,
                 std::function<void(const Error&)> failed);

    Catalog m_catalog;
    std::unique_ptr<ConsoleQueue> m_console;
    std::unique_ptr<Scheduler> m_scheduler; ///< Last, because its threads use the others until they stop.
};

} // namespace loupe
