#include "engine/jobs/scheduler.h"

#include <utility>

namespace loupe {

Scheduler::Scheduler(Deliver deliver, int threads) : m_deliver(std::move(deliver)), m_pool(threads) {}

void Scheduler::discard(std::shared_ptr<const void> garbage) {
    m_pool.submit(Priority::Background, [held = std::move(garbage)] {});
}

std::function<void()> Scheduler::answering(std::shared_ptr<Ticket::State> state, Work work,
                                           std::function<void(const Error&)> failed) {
    ++*m_unanswered;
    return [this, state = std::move(state), work = std::move(work), failed = std::move(failed)] {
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
    };
}

Ticket Scheduler::query(Priority priority, Work work, std::function<void(const Error&)> failed) {
    auto state = std::make_shared<Ticket::State>([this, priority](const Job& job) { m_pool.giveWay(priority, job); });
    m_pool.submit(priority, answering(state, std::move(work), std::move(failed)));
    return Ticket(state);
}

Ticket Scheduler::inOrder(Work work, std::function<void(const Error&)> failed) {
    auto state = std::make_shared<Ticket::State>(nullptr);
    m_thread.post([this, task = answering(state, std::move(work), std::move(failed))] { m_pool.runBeside(task); });
    return Ticket(state);
}

} // namespace loupe
