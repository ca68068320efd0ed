#include "ui/state/console_state.h"

#include "ui/common/wording.h"

#include <QDir>

namespace loupe {

using namespace std::chrono_literals;

ConsoleState::ConsoleState(Library& library) : m_library(&library) {
    m_collector.setInterval(60ms);
    connect(&m_collector, &QTimer::timeout, this, &ConsoleState::collect);
}

ConsoleState::~ConsoleState() {
    interrupt();
}

void ConsoleState::setLanguage(script::Language language) {
    if (std::exchange(m_language, language) != language)
        emit languageChanged();
}

void ConsoleState::run(const QString& source) {
    enqueue(m_language, {}, [&](std::shared_ptr<ConsoleRun> run, Reply<std::monostate> reply) {
        return m_library->session().run(source.toStdString(), m_language, std::move(run), std::move(reply));
    });
}

void ConsoleState::runFile(const QString& path) {
    setLanguage(script::languageOf(path.toStdU16String()));
    enqueue(m_language, path, [&](std::shared_ptr<ConsoleRun> run, Reply<std::monostate> reply) {
        return m_library->session().runFile(path.toStdString(), std::move(run), std::move(reply));
    });
}

void ConsoleState::deleteVariables() {
    interrupt();
    enqueue(m_language, {}, [&](std::shared_ptr<ConsoleRun> run, Reply<std::monostate> reply) {
        return m_library->session().deleteVariables(std::move(run), std::move(reply));
    });
}

void ConsoleState::enqueue(script::Language language, const QString& path,
                           const std::function<Ticket(std::shared_ptr<ConsoleRun>, Reply<std::monostate>)>& start) {
    m_completing = {};
    const auto run = std::make_shared<ConsoleRun>();
    const auto failed = [this, run](const Error& error) {
        run->update([&](ConsoleRun::News& news) { news.error = error; });
        finish();
    };
    m_scripts.push_back({run, language, path, start(run, {[this](std::monostate) { finish(); }, failed})});
    if (m_scripts.size() > 1)
        return;
    m_clock.start();
    m_collector.start();
    emit busyChanged();
}

void ConsoleState::interrupt() {
    for (const Script& script : m_scripts)
        script.run->job().cancel();
}

void ConsoleState::complete(const QString& line, std::function<void(script::Completions)> offer) {
    if (!busy())
        m_completing =
            m_library->session().complete(line.toStdString(), m_language, {std::move(offer), [](const Error&) {}});
}

void ConsoleState::collect() {
    Script& script = m_scripts.front();
    const ConsoleRun::News news = script.run->take();
    if (news.scriptError)
        script.failure =
            QString("%1:%2: %3")
                .arg(QDir::toNativeSeparators(script.path), QString::number(news.scriptError->position().line),
                     wording::plain(news.scriptError->what()));
    else if (news.error || news.interrupted)
        script.failure = news.error ? wording::plain(news.error->what()) : tr("interrupted");
    emit said(news, script.language);
    if (news.variables)
        m_library->showVariables(news.variables->id, news.variables->listing);
}

void ConsoleState::finish() {
    collect();
    const QString failure = m_scripts.front().failure;
    m_scripts.pop_front();
    m_clock.start();
    if (m_scripts.empty()) {
        m_collector.stop();
        emit busyChanged();
    }
    emit finished(failure);
}

} // namespace loupe
