#pragma once

#include "engine/history/workspace_file.h"
#include "engine/session/console.h"
#include "engine/session/console_queue.h"

#include <QString>

namespace loupe::testing {

/// The window's console without the window. Each call returns when its command is done.
class ConsoleDriver {
public:
    explicit ConsoleDriver(std::int64_t historyBudget = ConsoleQueue::historyBudget);

    /// What it prints, without the last line feed. An error follows as "error: cause".
    QString perform(const Command& command);
    QString run(const QString& source, script::Language language = script::Language::Python) {
        return perform(command::Run{source.toStdString(), language});
    }
    QString travelTo(std::size_t position) {
        return perform(command::Travel{static_cast<std::int64_t>(position), true});
    }

    /// Of the last command.
    const ConsoleRun::News& news() const { return m_news; }
    const WorkspaceFile& workspace() const { return m_workspace; }

    /// As published, by address. That of the variables is empty.
    bool shows(const QString& path) const { return m_shown.contains(path.toStdString()); }
    const Listing& listing(const QString& path = {}) const { return *m_shown.at(path.toStdString()).listing; }
    std::shared_ptr<const Collection> file(const QString& path = {}) const;
    std::vector<double> values(const QString& name, const QString& path = {}) const;

private:
    Catalog m_catalog;
    Console m_console;
    ConsoleRun::News m_news;
    WorkspaceFile m_workspace;
    std::map<std::string, ConsoleRun::Shown> m_shown;
};

} // namespace loupe::testing
