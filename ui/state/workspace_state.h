#pragma once

#include "ui/state/console_state.h"
#include "ui/state/recovery.h"

namespace loupe {

/// Where the workspace is saved, and whether all of it is.
class WorkspaceState : public QObject {
    Q_OBJECT

public:
    /// `view` says what the window shows.
    WorkspaceState(Session& session, ConsoleState& console, const QString& recoveryFolder,
                   std::function<WorkspaceFile::View()> view);

    /// Empty until it has been saved.
    const QString& path() const { return m_path; }

    /// Files that are only open, and a lesson's code, are no work to lose.
    bool modified() const;

    Recovery& recovery() { return m_recovery; }

    void restart();
    void open(const QString& path, const ConsoleState::Done& done = {});
    void recover(const QString& copy);
    void discard(const QString& copy);

    /// What to do if the workspace's own file is no longer as this window last read or wrote it.
    enum class IfChanged : std::uint8_t { Refuse, Replace };

    /// `then` is called only if it has been saved. Saves go in order.
    void save(const QString& path, std::function<void()> then = {}, IfChanged ifChanged = IfChanged::Refuse);
    bool isSaving() const { return !m_saves.empty(); }

    void setInLesson(bool inLesson);

signals:
    void changed();
    void viewLoaded(const loupe::WorkspaceFile::View& view);
    void saved(const QString& path);
    void failed(const QString& message);
    void conflicted(const QString& message, const std::function<void()>& then);

private:
    struct Baseline {
        ConsoleState::Steps steps;
        std::size_t position = 0;
    };

    struct Save {
        QString path;
        WorkspaceFile contents;
        Baseline baseline;
        IfChanged ifChanged;
        std::function<void()> then;
    };

    Baseline present() const { return {m_console->steps(), m_console->intendedPosition()}; }
    void saveNext();
    WorkspaceFile contents() const;
    void load(const QString& path, bool isCopy, const ConsoleState::Done& done);
    void settle(const QString& path, Baseline saved);
    void follow();

    Session* m_session;
    ConsoleState* m_console;
    std::function<WorkspaceFile::View()> m_view;
    Recovery m_recovery;
    QString m_path;
    std::string m_revision;
    Baseline m_saved;
    bool m_inLesson = false;
    int m_replacing = 0; ///< Commands under way that put another workspace in this one's place.
    std::deque<Save> m_saves;
    Ticket m_saving;
};

} // namespace loupe
