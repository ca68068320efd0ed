#pragma once

#include "engine/session/console_queue.h"
#include "ui/state/document_list.h"

#include <QElapsedTimer>
#include <QPointer>

#include <deque>

namespace loupe {

/// The commands that are running or waiting in the console, what they have to say, and the history that they make.
class ConsoleState : public QObject {
    Q_OBJECT

public:
    using Steps = std::vector<std::shared_ptr<const Step>>;

    /// All that a command had to say.
    struct Outcome {
        QString cause; ///< Empty if all went well.
        int line = 0;  ///< Of the script, if it failed in one.
        bool restarted = false;
        std::optional<std::map<std::string, std::string>> view = {};
        std::string revision = {};
        std::optional<FaultyCall> fault = {};
        std::optional<std::string> complaint = {};
        std::shared_ptr<const BackendComparison> comparison = {};
        std::deque<TranscriptEntry> transcript = {}; ///< The first few hundred.
    };

    using Done = std::function<void(const Outcome&)>;

    explicit ConsoleState(DocumentList& documents);
    ~ConsoleState() override;

    script::Language language() const { return m_language; }
    void setLanguage(script::Language language);

    /// `done` is called when it has ended, however that was, unless `asker` is gone by then.
    /// Cancelling the job of the result interrupts only this command.
    std::shared_ptr<ConsoleRun> perform(Command command, QObject* asker = nullptr, Done done = {});

    void run(const QString& source) {
        perform(command::Run{.source = source.toStdString(), .language = m_language, .isTyped = true});
    }
    void deleteVariables();
    void useBackend(const ops::BackendChoice& choice, QObject* asker = nullptr, Done done = {});

    /// Stops the statement that is running, which is undone, and drops all the code that waits.
    void interrupt();

    bool busy() const { return !m_commands.empty(); }

    /// Of the kernel that is running.
    double progress() const { return busy() ? m_commands.front().run->job().fraction() : 0; }
    qint64 elapsedMilliseconds() const { return m_clock.elapsed(); }

    /// Does nothing while a script is running.
    void complete(const QString& line, std::function<void(script::Completions)> offer);

    const Steps& steps() const { return m_steps; }
    std::size_t position() const { return m_position; }
    /// Beyond the position, while steps wait for a file.
    std::size_t intendedPosition() const { return m_position + m_waiting; }
    std::uint64_t seed() const { return m_seed; }
    const std::shared_ptr<const graph::Graph>& graph() const { return m_graph; }
    const script::Figures& figures() const { return m_figures; }
    const ops::BackendChoice& backend() const { return m_backend; }

signals:
    void languageChanged();
    void busyChanged();
    void said(const loupe::ConsoleRun::News& news);
    void historyChanged();
    void graphChanged();
    void figuresChanged(bool isOneNew);
    void backendChanged();

private:
    struct Pending {
        std::shared_ptr<ConsoleRun> run;
        bool canBeInterrupted;
        QPointer<QObject> asker;
        Done done;
        Ticket ticket = {};
        Outcome outcome = {};
    };

    void collect();
    void follow(const HistoryNews& history);
    void finish();

    DocumentList* m_documents;
    script::Language m_language = script::Language::Python;
    std::deque<Pending> m_commands;
    Ticket m_completing;
    QTimer m_collector;
    QElapsedTimer m_clock;

    Steps m_steps;
    std::size_t m_position = 0;
    std::size_t m_waiting = 0;
    std::uint64_t m_seed = 0;
    ops::BackendChoice m_backend;
    script::Figures m_figures;
    std::shared_ptr<const graph::Graph> m_graph = std::make_shared<graph::Graph>();
    bool m_needsCatchUp = false;
};

} // namespace loupe
