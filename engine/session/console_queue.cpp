#include "engine/session/console_queue.h"

#include "engine/jobs/scheduler.h"
#include "engine/session/console.h"

namespace loupe {

ConsoleQueue::ConsoleQueue(Scheduler& scheduler, Catalog& catalog)
    : m_scheduler(&scheduler), m_catalog(&catalog), m_console(std::make_unique<Console>(catalog, historyBudget)) {}

ConsoleQueue::~ConsoleQueue() = default;

Ticket ConsoleQueue::perform(Command command, std::shared_ptr<ConsoleRun> run, Reply<std::monostate> reply) {
    if (auto* opened = std::get_if<command::NoteOpened>(&command)) // Now, since it may be closed before its turn.
        opened->entry = m_catalog->at(opened->id);
    return m_scheduler->inOrder(
        [this, command = std::move(command), run = std::move(run), done = std::move(reply.done)](const Job&) {
            m_console->perform(command, *run);
            return [done] { done({}); };
        },
        std::move(reply.failed));
}

Ticket ConsoleQueue::complete(std::string line, script::Language language, Reply<script::Completions> reply) {
    return m_scheduler->inOrder(
        [this, line = std::move(line), language, done = std::move(reply.done)](const Job&) {
            return [done, found = m_console->complete(line, language)] { done(found); };
        },
        std::move(reply.failed));
}

} // namespace loupe
