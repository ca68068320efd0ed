#pragma once

#include "ui/state/library.h"

#include <QElapsedTimer>

namespace loupe {

/// The scripts that are running or waiting, and what they have to say.
class ConsoleState : public QObject {
    Q_OBJECT

public:
    explicit ConsoleState(Library& library);
    ~ConsoleState() override;

    script::Language language() const { return m_language; }
    void setLanguage(script::Language language);

    void run(const QString& source);

    /// In the language that its extension names.
    void runFile(const QString& path);
    void deleteVariables();

    /// Stops the statement that is running, which is undone, and drops all that waits.
    void interrupt();

    bool busy() const { return !m_scripts.empty(); }

    /// Of the kernel that is running.
    double progress() const { return busy() ? m_scripts.front().run->job().fraction() : 0; }
    qint64 elapsedMilliseconds() const { return m_clock.elapsed(); }

    /// Does nothing while a script is running.
    void complete(const QString& line, std::function<void(script::Completions)> offer);

signals:
    void languageChanged();
    void busyChanged();
    void said(const loupe::ConsoleRun::News& news, loupe::script::Language language);

    /// `failure` is empty if all went well.
    void finished(const QString& failure);

private:
    struct Script {
        std::shared_ptr<ConsoleRun> run;
        script::Language language;
        QString path;
        Ticket ticket = {};
        QString failure = {};
    };

    void enqueue(script::Language language, const QString& path,
                 const std::function<Ticket(std::shared_ptr<ConsoleRun>, Reply<std::monostate>)>& start);
    void collect();
    void finish();

    Library* m_library;
    script::Language m_language = script::Language::Python;
    std::deque<Script> m_scripts;
    Ticket m_completing;
    QTimer m_collector;
    QElapsedTimer m_clock;
};

} // namespace loupe
