#include "ui/state/workspace_state.h"

#include "ui/common/wording.h"

#include <QFileInfo>

#include <ranges>

namespace loupe {
namespace {

constexpr auto originKey = "origin"; // In the view of a recovery copy: the workspace that it is a copy of.
constexpr auto revisionKey = "revision";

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
        return m_console->intendedPosition() != m_saved.position ||
               !std::ranges::equal(m_console->steps(), m_saved.steps, sameSteps);
    const auto work =
        std::views::filter([](const std::shared_ptr<const Step>& step) { return !step->onlyOpensOrCloses(); });
    return !std::ranges::equal(m_console->steps() | work, m_saved.steps | work, sameSteps);
}

WorkspaceFile WorkspaceState::contents() const {
    WorkspaceFile file{m_console->seed(), {}, m_console->intendedPosition(), m_view()};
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
            copy.view[revisionKey] = m_revision;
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
            m_revision = !isCopy                               ? outcome.revision
                         : outcome.view->contains(revisionKey) ? outcome.view->at(revisionKey)
                                                               : "";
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

void WorkspaceState::save(const QString& path, std::function<void()> then, IfChanged ifChanged) {
    m_saves.push_back({path, contents(), present(), ifChanged, std::move(then)});
    if (m_saves.size() == 1)
        saveNext();
}

void WorkspaceState::saveNext() {
    if (m_saves.empty())
        return;
    Save& next = m_saves.front();
    if (next.ifChanged == IfChanged::Refuse && next.path == m_path)
        next.contents.revision = m_revision;
    const auto write = [path = next.path, file = std::move(next.contents)](const Job&) {
        return writeWorkspace(path.toStdU16String(), file);
    };
    const auto finish = [this] {
        Save ended = std::move(m_saves.front());
        m_saves.pop_front();
        return ended;
    };
    const auto done = [this, finish](std::string revision) {
        const Save ended = finish();
        if (!m_inLesson) {
            m_revision = std::move(revision);
            settle(ended.path, ended.baseline);
        }
        saveNext();
        emit saved(ended.path);
        if (ended.then)
            ended.then();
    };
    const auto refused = [this, finish](const Error& error) {
        const Save ended = finish();
        saveNext();
        if (error.kind() == Error::Kind::FileChanged)
            emit conflicted(wording::plain(error.what()), ended.then);
        else
            emit failed(wording::plain(error.what()));
    };
    m_saving = m_session->compute<std::string>(Priority::Visible, write, {done, refused});
}

} // namespace loupe
