#include "engine/session/session.h"

#include "engine/jobs/scheduler.h"
#include "engine/session/console_queue.h"

namespace loupe {

Session::Session(std::function<void(std::function<void()>)> deliver, int threads)
    : m_scheduler(std::make_unique<Scheduler>(std::move(deliver), threads)) {
    m_console = std::make_unique<ConsoleQueue>(*m_scheduler, m_catalog);
}

Session::~Session() = default;

void Session::discard(std::shared_ptr<const void> garbage) {
    if (garbage)
        m_scheduler->discard(std::move(garbage));
}

bool Session::idle() const {
    return m_scheduler->idle();
}

Ticket Session::start(Priority priority, std::function<std::function<void()>(const Job&)> work,
                      std::function<void(const Error&)> failed) {
    return m_scheduler->query(priority, std::move(work), std::move(failed));
}

} // namespace loupe
