#include "engine/jobs/engine_thread.h"

namespace loupe {
namespace {

constexpr std::size_t stackBytes = 64 << 20; // The same on every system, whose defaults start at 512 kB.

} // namespace

EngineThread::EngineThread() : m_thread(stackBytes, [this] { serve(); }) {}

EngineThread::~EngineThread() {
    const std::scoped_lock lock(m_mutex);
    m_stopping = true;
    m_hasWork.notify_one();
}

std::future<void> EngineThread::post(std::function<void()> task) {
    const std::scoped_lock lock(m_mutex);
    m_hasWork.notify_one();
    return m_queue.emplace_back(std::move(task)).get_future();
}

void EngineThread::serve() {
    os::lowerThreadPriority();
    while (true) {
        std::unique_lock lock(m_mutex);
        m_hasWork.wait(lock, [this] { return m_stopping || !m_queue.empty(); });
        if (m_queue.empty())
            return;
        std::packaged_task<void()> task = std::move(m_queue.front());
        m_queue.pop_front();
        lock.unlock();
        task();
    }
}

} // namespace loupe
