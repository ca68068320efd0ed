#pragma once

#include "engine/jobs/engine_thread.h"
#include "engine/jobs/pool.h"

namespace loupe {

/// Runs statements in order on one thread and queries on a pool, and hands what comes of them to the interface thread.
class Scheduler {
public:
    /// Has a function run on the interface thread, later. It is called from other threads.
    using Deliver = std::function<void(std::function<void()>)>;

    /// Does the work, and returns what is left to do on the interface thread.
    using Work = std::function<std::function<void()>(const Job&)>;

    Scheduler(Deliver deliver, int threads);

    // Only for the interface thread, as is idle(). The first works on the pool, and the second on the engine thread.
    Ticket query(Priority priority, Work work, std::function<void(const Error&)> failed);
    Ticket inOrder(Work work, std::function<void(const Error&)> failed);

    void discard(std::shared_ptr<const void> garbage);

    /// Whether every query has been answered or dropped.
    bool idle() const { return *m_unanswered == 0; }

private:
    std::function<void()> answering(std::shared_ptr<Ticket::State> state, Work work,
                                    std::function<void(const Error&)> failed);

    Deliver m_deliver;
    std::shared_ptr<int> m_unanswered = std::make_shared<int>(0); ///< Shared with replies, which may outlive this.
    // Last, because their work uses all that comes before until it stops.
    Pool m_pool;
    EngineThread m_thread;
};

} // namespace loupe
