#include "engine/workspace/engine.h"

namespace loupe {

Engine::Engine(Deliver deliver, int threads) : m_deliver(std::move(deliver)), m_pool(threads) {}

std::future<void> Engine::change(std::function<void(Snapshot&)> edit) {
    return m_thread.post([this, edit = std::move(edit)] {
        const std::shared_ptr<const Snapshot> before = snapshot(); // Held, so that it is not freed under the lock.
        auto after = std::make_shared<Snapshot>(*before);
        edit(*after);
        const std::scoped_lock lock(m_mutex);
        m_snapshot = std::move(after);
    });
}

std::shared_ptr<const Snapshot> Engine::snapshot() const {
    const std::scoped_lock lock(m_mutex);
    return m_snapshot;
}

void Engine::discard(std::shared_ptr<const void> garbage) {
    m_pool.submit(Priority::Background, [held = std::move(garbage)] {});
}

Ticket Engine::query(Priority priority, Work work, std::function<void(const Error&)> failed) {
    auto state = std::make_shared<Ticket::State>([this, priority](const Job& job) { m_pool.giveWay(priority, job); });
    ++*m_unanswered;
    m_pool.submit(priority, [this, state, work = std::move(work), failed = std::move(failed)] {
        std::function<void()> answer;
        try {
            state->job.throwIfCancelled();
            answer = work(state->job);
        } catch (const Cancelled&) {
            answer = nullptr;
        } catch (const std::exception& exception) {
            answer = [failed, error = asError(exception)] { failed(error); };
        }
        m_deliver([state, unanswered = m_unanswered, answer = std::move(answer)] {
            state->answered = true;
            if (answer && !state->job.cancelled())
                answer();
            --*unanswered;
        });
    });
    return Ticket(state);
}

} // namespace loupe
