#pragma once

#include "engine/history/workspace_file.h"
#include "engine/session/session.h"

#include <QDateTime>
#include <QObject>

namespace loupe {

/// Keeps a copy of unsaved work in a folder, locked for as long as this process lives, and finds those that are not.
class Recovery : public QObject {
    Q_OBJECT

public:
    /// With no folder, it does nothing.
    Recovery(Session& session, QString folder);

    /// `work` is called when the copy can be written, and gives nothing if all is saved.
    void update(std::function<std::optional<WorkspaceFile>()> work);

    /// Has the next update remove an abandoned copy, once it has written its own.
    void supersede(const QString& path) { m_superseded << path; }

    /// Removes the copy for good. It waits for a write that is under way.
    void abandon();

    void lookForAbandoned();

signals:
    void found(const QString& path, const QDateTime& written);
    void failed(const QString& message);

private:
    struct Copy;

    void write();

    Session* m_session;
    QString m_folder;
    std::shared_ptr<Copy> m_copy;
    std::function<std::optional<WorkspaceFile>()> m_waiting;
    QStringList m_superseded;
    bool m_exists = false;
    Ticket m_writing;
    Ticket m_looking;
};

} // namespace loupe
