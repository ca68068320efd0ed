#pragma once

#include "engine/jobs/ticket.h"
#include "engine/script/completions.h"
#include "engine/session/commands.h"
#include "engine/session/console_run.h"

namespace loupe {

class Console;
class Scheduler;

/// Takes the interface's commands to the console, in order. No call waits.
class ConsoleQueue {
public:
    /// How much memory undo and redo may hold, beside what the variables do.
    static constexpr std::int64_t historyBudget = 500'000'000;

    ConsoleQueue(Scheduler& scheduler, Catalog& catalog);
    ~ConsoleQueue();
    ConsoleQueue(const ConsoleQueue&) = delete;
    ConsoleQueue& operator=(const ConsoleQueue&) = delete;

    /// `run` hears what happens, errors included, and cancelling its job interrupts.
    Ticket perform(Command command, std::shared_ptr<ConsoleRun> run, Reply<std::monostate> reply);
    Ticket complete(std::string line, script::Language language, Reply<script::Completions> reply);

private:
    Scheduler* m_scheduler;
    Catalog* m_catalog;
    std::unique_ptr<Console> m_console;
};

} // namespace loupe
