#include "ui/run/run_feed.h"

#include "ui/common/wording.h"

namespace loupe {

using namespace std::chrono_literals;

RunFeed::RunFeed(Session& session) : m_session(&session) {
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &RunFeed::look);
}

void RunFeed::follow(const std::string& location) {
    m_location = location;
    m_looking = {};
    m_arranging = {};
    m_pause.stop();
    m_session->discard(std::exchange(m_news, {}).series);
    m_session->discard(std::exchange(m_follower, nullptr));
    if (location.empty())
        return;
    m_follower = std::make_shared<training::Follower>(QString::fromStdString(location).toStdU16String(),
                                                      training::Follower::Mode::Live);
    look();
}

void RunFeed::look() {
    const auto done = [this, start = std::chrono::steady_clock::now()](training::Follower::News news) {
        const bool isNew = news.series != nullptr;
        if (!isNew)
            news.series = m_news.series;
        m_session->discard(std::exchange(m_news, std::move(news)).series);
        const auto taken =
            std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
        if (m_news.waiting > 0)
            look();
        else
            m_pause.start(isNew ? 1s : std::clamp<std::chrono::milliseconds>(20 * taken, 1s, 10s));
        if (isNew)
            arrange();
        emit looked();
    };
    m_looking = m_session->ask(FollowRunQuery{m_follower}, {done, [this](const Error& error) {
                                                                m_pause.start(5s);
                                                                emit failed(wording::plain(error.what()));
                                                            }});
}

void RunFeed::setShade(Shade shade) {
    m_shade = shade;
    if (m_news.series)
        arrange();
}

void RunFeed::arrange() {
    using Shared = std::shared_ptr<const RunGrid>;
    const auto work = [series = m_news.series, shade = m_shade](const Job&) {
        return std::make_shared<const RunGrid>(RunGrid::of(series, shade));
    };
    m_arranging =
        m_session->compute<Shared>(Priority::Visible, work,
                                   {[this](Shared grid) { emit arranged(std::move(grid)); },
                                    [this](const Error& error) { emit failed(wording::plain(error.what())); }});
}

} // namespace loupe
