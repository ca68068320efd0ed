#pragma once

#include "engine/jobs/ticket.h"

#include <QObject>

#include <functional>

namespace loupe {

class Plot;
class Session;

/// Saves plots as PNG, SVG or PDF. A file is written off the interface thread, whole or not at all.
class PlotExporter : public QObject {
    Q_OBJECT

public:
    explicit PlotExporter(Session& session) : m_session(&session) {}

    /// Asks where to.
    void offer(Plot* plot, const QString& title);

    /// The extension chooses the format.
    void save(Plot& plot, const QString& title, const QString& path);

    /// `contents` runs off the interface thread, and may throw.
    void write(const QString& path, std::function<QByteArray()> contents);

    bool isWriting() const { return std::ranges::any_of(m_writing, &Ticket::pending); }

signals:
    void saved(const QString& path);
    void failed(const QString& message);

private:
    Session* m_session;
    std::vector<Ticket> m_writing;
};

} // namespace loupe
