#pragma once

#include "engine/history/history.h"
#include "engine/session/commands.h"
#include "engine/session/publisher.h"

namespace loupe {

/// Carries out the window's commands on the history, and publishes what comes of them. Only for the engine thread.
class Console {
public:
    Console(Catalog& catalog, std::int64_t historyBudget);

    /// Whatever goes wrong is told to `run`.
    void perform(const Command& command, ConsoleRun& run);

    script::Completions complete(std::string_view line, script::Language language);

private:
    /// Between a script's statements, it keeps work that grows with the workspace to a twentieth of the time.
    class Pace {
    public:
        bool isDue() const { return Clock::now() >= m_due; }
        void time(const std::function<void()>& work);

    private:
        using Clock = std::chrono::steady_clock;
        static constexpr std::chrono::milliseconds shortestPause{100};

        Clock::time_point m_due = Clock::now() + shortestPause;
    };

    void carryOut(const command::Run& command, ConsoleRun& run);
    void carryOut(const command::CatchUp& /*command*/, ConsoleRun& /*run*/) {}
    void carryOut(const command::RunFile& command, ConsoleRun& run);
    void carryOut(const command::RunOn& command, ConsoleRun& run);
    void carryOut(const command::NoteOpened& command, ConsoleRun& run);
    void carryOut(const command::NoteClosed& command, ConsoleRun& run);
    void carryOut(const command::Travel& command, ConsoleRun& run);
    void carryOut(const command::Restart& command, ConsoleRun& run);
    void carryOut(const command::Load& command, ConsoleRun& run);
    void carryOut(const command::Relocate& command, ConsoleRun& run);
    void carryOut(const command::Connect& command, ConsoleRun& run);
    void carryOut(const command::ReplayWriting& command, ConsoleRun& run);
    void carryOut(const command::ShowLesson& command, ConsoleRun& run);
    void carryOut(const command::OpenValue& command, ConsoleRun& run);
    void carryOut(const command::FindFault& command, ConsoleRun& run);
    void carryOut(const command::CompareBackends& command, ConsoleRun& run);

    void runScript(std::string_view source, script::Language language, ConsoleRun& run, bool keepsUndoneSteps = false);
    void runNote(const std::string& code, ConsoleRun& run);
    bool resumeWith(const Collection& opened, ConsoleRun& run);
    std::size_t waitingSteps() const;
    void travel(std::size_t target, ConsoleRun& run);
    bool hasManyVariables();
    void publishHistory(ConsoleRun& run);
    void publish(ConsoleRun& run);
    void publishGraph(ConsoleRun& run);

    Publisher m_publisher;
    History m_history;
    std::size_t m_destination = 0; ///< Of the latest journey through the history, which a file may have stopped.
    std::optional<FileTrouble> m_obstacle; ///< That file.
    std::shared_ptr<const Lesson> m_lesson;
    Pace m_variablesPace;
    Pace m_graphPace;
};

} // namespace loupe
