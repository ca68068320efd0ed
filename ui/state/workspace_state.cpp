#include "ui/state/workspace_state.h"

#include "ui/common/wording.h"

#include <QFileInfo>

#include <ranges>

namespace loupe {
namespace {

constexpr auto originKey = "origin"; // In the view of a recovery copy: the workspace that it is a copy of.

bool sameSteps(const std::shared_ptr<const Step>& a, const std::shared_ptr<const Step>& b) {
    return a == b || (a->code == b->code && a->files == b->files);
}

} // namespace

WorkspaceState::WorkspaceState(Session& session, ConsoleState& console, const QString& recoveryFolder,
                               std::function<WorkspaceFile::View()> view)
    : m_session(&session), m_console(&console), m_view(std::move(view)), m_recovery(session, recoveryFolder) {
    connect(&console, &ConsoleState::historyChanged, this, &WorkspaceState::follow);
    connect(&m_recovery, &Recovery::failed, this, &WorkspaceState::failed);
}

bool WorkspaceState::modified() const {
    if (m_inLesson || m_replacing > 0)
        return false;
    if (!m_path.isEmpty())
        return m_console->position() != m_saved.position ||
               !std::ranges::equal(m_console->steps(), m_saved.steps, sameSteps);
    const auto work =
        std::views::filter([](const std::shared_ptr<const Step>& step) { return !step->onlyOpensOrCloses(); });
    return !std::ranges::equal(m_console->steps() | work, m_saved.steps | work, sameSteps);
}

WorkspaceFile WorkspaceState::contents() const {
    WorkspaceFile file{m_console->seed(), {}, m_console->position(), m_view()};
    file.steps.reserve(m_console->steps().size());
    for (const auto& step : m_console->steps())
        file.steps.push_back(*step);
    return file;
}

void WorkspaceState::follow() {
    if (m_replacing == 0)
        m_recovery.update([this]() -> std::optional<WorkspaceFile> {
            if (!modified())
                return std::nullopt;
            WorkspaceFile copy = contents();
            copy.view[originKey] = m_path.toStdString();
            return copy;
        });
    emit changed();
}

void WorkspaceState::settle(const QString& path, Baseline saved) {
    m_path = path;
    m_saved = std::move(saved);
    follow();
}

void WorkspaceState::setInLesson(bool inLesson) {
    if (std::exchange(m_inLesson, inLesson) != inLesson)
        settle({}, present());
}

void WorkspaceState::restart() {
    m_console->interrupt();
    ++m_replacing;
    m_console->perform(command::Restart{}, this, [this](const ConsoleState::Outcome& outcome) {
        --m_replacing;
        outcome.restarted ? settle({}, {}) : follow();
    });
}

void WorkspaceState::load(const QString& path, bool isCopy, const ConsoleState::Done& done) {
    m_console->interrupt();
    ++m_replacing;
    m_console->perform(command::Load{path.toStdString()}, this, [=, this](const ConsoleState::Outcome& outcome) {
        --m_replacing;
        if (outcome.view) {
            const auto origin = outcome.view->find(originKey);
            if (isCopy && outcome.cause.isEmpty()) // A copy that could not be replayed to its end is kept.
                m_recovery.supersede(path);
            isCopy ? settle(origin != outcome.view->end() ? QString::fromStdString(origin->second) : QString(), {})
                   : settle(path, present());
            emit viewLoaded(*outcome.view);
        } else {
            follow();
            emit failed(outcome.cause);
        }
        if (done)
            done(outcome);
    });
}

void WorkspaceState::open(const QString& path, const ConsoleState::Done& done) {
    load(QFileInfo(path).absoluteFilePath(), false, done);
}

void WorkspaceState::recover(const QString& copy) {
    load(copy, true, {});
}

void WorkspaceState::discard(const QString& copy) {
    m_recovery.supersede(copy);
    follow();
}

void WorkspaceState::save(const QString& path, std::function<void()> then) {
    const auto write = [path, file = contents()](const Job&) {
        writeWorkspace(path.toStdU16String(), file);
        return std::monostate();
    };
    const auto done = [this, path, written = present(), next = std::move(then)](std::monostate) {
        if (!m_inLesson)
            settle(path, written);
        emit saved(path);
        if (next)
            next();
    };
    std::erase_if(m_saving, [](const Ticket& ticket) { return !ticket.pending(); });
    m_saving.push_back(m_session->compute<std::monostate>(
        Priority::Visible, write, {done, [this](const Error& error) { emit failed(wording::plain(error.what())); }}));
}

} // namespace loupe
