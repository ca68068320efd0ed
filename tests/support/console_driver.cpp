#include "tests/support/console_driver.h"

#include "engine/collection/collection.h"
#include "engine/jobs/engine_thread.h"

namespace loupe::testing {

ConsoleDriver::ConsoleDriver(std::int64_t historyBudget) : m_console(m_catalog, historyBudget) {}

QString ConsoleDriver::perform(const Command& command) {
    static EngineThread thread;
    ConsoleRun run;
    thread.post([&] { m_console.perform(command, run); }).get();
    m_news = run.take();
    for (const ConsoleRun::Shown& shown : m_news.shown)
        shown.id == 0 ? void(m_shown.erase(shown.listing->key.address()))
                      : void(m_shown[shown.listing->key.address()] = shown);
    if (const auto& history = m_news.history) {
        m_workspace.seed = history->seed;
        m_workspace.position = history->position;
        m_workspace.steps.resize(history->size);
        for (const auto& [number, step] : history->steps)
            if (number < history->size)
                m_workspace.steps[number] = *step;
    }
    std::string printed;
    for (const auto& [kind, text] : m_news.transcript)
        printed += kind == TranscriptEntry::Kind::Printed ? text : "";
    if (const Error* error = m_news.scriptError ? &*m_news.scriptError : m_news.error ? &*m_news.error : nullptr)
        printed += std::string("error: ") + error->what();
    return QString::fromStdString(printed).chopped(printed.ends_with('\n') ? 1 : 0);
}

std::shared_ptr<const Collection> ConsoleDriver::file(const QString& path) const {
    return m_catalog.at(m_shown.at(path.toStdString()).id).collection;
}

std::vector<double> ConsoleDriver::values(const QString& name, const QString& path) const {
    std::vector<double> all;
    for (const auto index = file(path); const TensorEntry& entry : index->tensors)
        if (entry.values && entry.name == name.toStdString())
            for (const Element& element : TensorReader(*entry.values, Job()).elements(entry.values->layout()))
                all.push_back(toDouble(element));
    return all;
}

} // namespace loupe::testing
