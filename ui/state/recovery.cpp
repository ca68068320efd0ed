#include "ui/state/recovery.h"

#include "ui/common/wording.h"

#include <QDir>
#include <QLockFile>
#include <QUuid>

namespace loupe {

struct Recovery::Copy {
    explicit Copy(const QString& file) : path(file), lock(file + ".lock") {}

    std::mutex mutex;
    QString path;
    QLockFile lock;
    bool abandoned = false;
};

Recovery::Recovery(Session& session, QString folder)
    : m_session(&session), m_folder(std::move(folder)),
      m_copy(std::make_shared<Copy>(m_folder + '/' + QUuid::createUuid().toString(QUuid::Id128) + ".loupe")) {}

void Recovery::update(std::function<std::optional<WorkspaceFile>()> work) {
    if (m_folder.isEmpty())
        return;
    m_waiting = std::move(work);
    if (!m_writing.pending())
        write();
}

void Recovery::write() {
    if (!m_waiting)
        return;
    const auto workspace = std::make_shared<std::optional<WorkspaceFile>>(std::exchange(m_waiting, nullptr)());
    if (!std::exchange(m_exists, workspace->has_value()) && !m_exists && m_superseded.isEmpty())
        return;
    const auto work = [copy = m_copy, workspace, folder = m_folder,
                       superseded = std::exchange(m_superseded, {})](const Job&) {
        const std::scoped_lock guard(copy->mutex);
        if (*workspace && !copy->abandoned) {
            QDir().mkpath(folder);
            if (!copy->lock.isLocked())
                copy->lock.tryLock();
            writeWorkspace(copy->path.toStdU16String(), std::move(**workspace));
        } else {
            QFile::remove(copy->path);
        }
        for (const QString& path : superseded)
            QFile::remove(path);
        return std::monostate();
    };
    const auto report = [this](const Error& error) {
        emit failed(tr("Unsaved work would not survive a crash: %1").arg(wording::plain(error.what())));
        write();
    };
    m_writing =
        m_session->compute<std::monostate>(Priority::Detail, work, {[this](std::monostate) { write(); }, report});
}

void Recovery::abandon() {
    const std::scoped_lock guard(m_copy->mutex);
    m_copy->abandoned = true;
    if (!m_folder.isEmpty())
        QFile::remove(m_copy->path);
}

void Recovery::lookForAbandoned() {
    using Found = std::vector<std::pair<QString, QDateTime>>;
    if (m_folder.isEmpty())
        return;
    const auto look = [folder = m_folder](const Job&) {
        Found copies;
        for (const QFileInfo& file :
             QDir(folder).entryInfoList({"*.loupe"}, QDir::Files, QDir::Time | QDir::Reversed)) {
            QLockFile lock(file.filePath() + ".lock");
            lock.setStaleLockTime(0); // Stale only if its process is gone, however old it is.
            if (lock.tryLock())
                copies.emplace_back(file.filePath(), file.lastModified());
        }
        return copies;
    };
    const auto offer = [this](const Found& copies) {
        for (const auto& [path, written] : copies)
            emit found(path, written);
    };
    m_looking = m_session->compute<Found>(Priority::Detail, look, {offer, [](const Error&) {}});
}

} // namespace loupe
