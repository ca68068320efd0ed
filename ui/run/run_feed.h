#pragma once

#include "engine/queries/training.h"
#include "engine/session/session.h"
#include "ui/run/run_grid.h"

#include <QTimer>

namespace loupe {

/// Follows one run's folder, and keeps the grid of its map up to date.
class RunFeed : public QObject {
    Q_OBJECT

public:
    explicit RunFeed(Session& session);

    /// With an empty location it stops.
    void follow(const std::string& location);
    const std::string& location() const { return m_location; }
    void setShade(Shade shade);

    const training::Follower::News& news() const { return m_news; }

signals:
    void looked();
    void arranged(std::shared_ptr<const loupe::RunGrid> grid);
    void failed(const QString& message);

private:
    void look();
    void arrange();

    Session* m_session;
    std::string m_location;
    std::shared_ptr<training::Follower> m_follower;
    training::Follower::News m_news; ///< With the latest series.
    Shade m_shade = Shade::Growth;
    Ticket m_looking;
    Ticket m_arranging;
    QTimer m_pause;
};

} // namespace loupe
