#pragma once

#include "engine/platform/os/os.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

namespace loupe {

/// The one thread that runs statements. It runs tasks in the order they were posted, and all of them.
class EngineThread {
public:
    EngineThread();
    ~EngineThread();
    EngineThread(const EngineThread&) = delete;
    EngineThread& operator=(const EngineThread&) = delete;

    /// The future carries what the task throws. Dropping it does not wait.
    std::future<void> post(std::function<void()> task);

private:
    void serve();

    std::mutex m_mutex;
    std::condition_variable m_hasWork;
    std::deque<std::packaged_task<void()>> m_queue;
    bool m_stopping = false;
    os::Thread m_thread; ///< Last, so that it starts after the rest exists and ends before it is gone.
};

} // namespace loupe
