#include "ui/state/console_state.h"

#include "ui/common/wording.h"

namespace loupe {

using namespace std::chrono_literals;

ConsoleState::ConsoleState(DocumentList& documents) : m_documents(&documents) {
    m_collector.setInterval(60ms);
    connect(&m_collector, &QTimer::timeout, this, &ConsoleState::collect);
    connect(&documents, &DocumentList::openedByUser, this, [this](const Document* document) {
        if (document->key().canBeClosed())
            perform(command::NoteOpened{document->id()});
    });
    connect(&documents, &DocumentList::completed, this,
            [this](const Document* document) { perform(command::NoteOpened{document->id()}); });
    connect(&documents, &DocumentList::closedByUser, this, [this](const CollectionKey& key) {
        if (key.canBeClosed())
            perform(command::NoteClosed{key});
    });
}

ConsoleState::~ConsoleState() {
    for (const Pending& pending : m_commands)
        pending.run->job().cancel();
}

void ConsoleState::setLanguage(script::Language language) {
    if (std::exchange(m_language, language) != language)
        emit languageChanged();
}

void ConsoleState::deleteVariables() {
    interrupt();
    perform(command::Run{"loupe.delete_variables()", script::Language::Python});
}

void ConsoleState::useBackend(const ops::BackendChoice& choice, QObject* asker, Done done) {
    perform(command::Run{"loupe.use_backend('" + choice.name() + "')", script::Language::Python, true}, asker,
            std::move(done));
}

std::shared_ptr<ConsoleRun> ConsoleState::perform(Command command, QObject* asker, Done done) {
    m_completing = {};
    auto run = std::make_shared<ConsoleRun>();
    const auto failed = [this, run](const Error& error) {
        run->update([&](ConsoleRun::News& news) { news.error = error; });
        finish();
    };
    // With these, one of the window and the console only follows what the other has done.
    const bool isNote = std::holds_alternative<command::NoteOpened>(command) ||
                        std::holds_alternative<command::NoteClosed>(command) ||
                        std::holds_alternative<command::CatchUp>(command);
    m_commands.push_back({run, !isNote, asker, std::move(done),
                          m_documents->session().console().perform(std::move(command), run,
                                                                   {[this](std::monostate) { finish(); }, failed})});
    if (m_commands.size() == 1) {
        m_clock.start();
        m_collector.start();
        emit busyChanged();
    }
    return run;
}

void ConsoleState::interrupt() {
    for (const Pending& pending : m_commands)
        if (pending.canBeInterrupted)
            pending.run->job().cancel();
}

void ConsoleState::complete(const QString& line, std::function<void(script::Completions)> offer) {
    if (!busy())
        m_completing = m_documents->session().console().complete(line.toStdString(), m_language,
                                                                 {std::move(offer), [](const Error&) {}});
}

void ConsoleState::follow(const HistoryNews& history) {
    m_steps.resize(history.size);
    for (const auto& [number, step] : history.steps)
        if (number < history.size)
            m_steps[number] = step;
    m_position = history.position;
    m_waiting = history.waiting;
    m_seed = history.seed;
    emit historyChanged();
}

void ConsoleState::collect() {
    constexpr std::size_t mostEntriesKept = 300;
    const ConsoleRun::News news = m_commands.front().run->take();
    Outcome& outcome = m_commands.front().outcome;
    if (news.scriptError) {
        outcome.cause = wording::plain(news.scriptError->what());
        outcome.line = news.scriptError->position().line;
    } else if (news.error || news.interrupted) {
        outcome.cause = news.error ? wording::plain(news.error->what()) : tr("interrupted");
    }
    m_needsCatchUp = news.needsCatchUp || (m_needsCatchUp && !news.graph);
    outcome.restarted = outcome.restarted || news.restarted;
    outcome.fault = news.fault ? news.fault : outcome.fault;
    outcome.complaint = news.complaint ? news.complaint : outcome.complaint;
    outcome.comparison = news.comparison ? news.comparison : outcome.comparison;
    outcome.view = news.view ? news.view : outcome.view;
    outcome.revision += news.revision;
    for (const TranscriptEntry& passage : news.transcript)
        if (outcome.transcript.size() < mostEntriesKept)
            outcome.transcript.push_back(passage);

    emit said(news);
    for (const auto& [id, listing] : news.shown)
        m_documents->follow(id, listing);
    if (news.history)
        follow(*news.history);
    if (news.backend && std::exchange(m_backend, *news.backend) != *news.backend)
        emit backendChanged();
    if (news.graph) {
        m_graph = news.graph;
        emit graphChanged();
    }
    if (news.figures && *news.figures != m_figures) {
        const script::Figures before = std::exchange(m_figures, *news.figures);
        emit figuresChanged(!m_figures.empty() && std::ranges::count(before, m_figures.back()) == 0);
    }
}

void ConsoleState::finish() {
    collect();
    if (m_commands.size() == 1 && std::exchange(m_needsCatchUp, false))
        perform(command::CatchUp{});
    const Pending ended = std::move(m_commands.front());
    m_commands.pop_front();
    m_clock.start();
    if (m_commands.empty()) {
        m_collector.stop();
        emit busyChanged();
    }
    if (ended.asker && ended.done)
        ended.done(ended.outcome);
}

} // namespace loupe
