#pragma once

#include "engine/jobs/ticket.h"

namespace loupe {

/// Runs queries. Each priority has its own arena and a few threads that start its tasks,
/// so a quick query never queues behind a long one.
class Pool {
public:
    /// `threads` is how many work on one task; 0 for as many as there are cores.
    explicit Pool(int threads);

    /// Waits for the tasks under way, which stop at their next checkpoint, and drops the others.
    ~Pool();
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    /// `task` must not throw.
    void submit(Priority priority, std::function<void()> task);

    /// Runs `task` on the calling thread, with workers of its own that give way to none.
    void runBeside(const std::function<void()>& task);

    /// Blocks while there is more urgent work and the job is still wanted.
    void giveWay(Priority priority, const Job& job);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace loupe
