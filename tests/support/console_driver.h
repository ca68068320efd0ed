#pragma once

#include "engine/workspace/console.h"
#include "engine/workspace/session.h"
#include "engine/workspace/workspace_file.h"

#include <QString>

namespace loupe::testing {

/// The window's console without the window. Each call returns when its command is done.
class ConsoleDriver {
public:
    explicit ConsoleDriver(std::int64_t historyBudget = Session::historyBudget);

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

    /// As published. The variables have an empty path.
    bool shows(const QString& path) const { return m_shown.contains(path.toStdString()); }
    const Listing& listing(const QString& path = {}) const { return *m_shown.at(path.toStdString()).listing; }
    std::shared_ptr<const TensorFile> file(const QString& path = {}) const;
    std::vector<double> values(const QString& name, const QString& path = {}) const;

private:
    Engine m_engine{[](const std::function<void()>&) {}, 1};
    Console m_console;
    ConsoleRun::News m_news;
    WorkspaceFile m_workspace;
    std::map<std::string, ConsoleRun::Shown> m_shown;
};

} // namespace loupe::testing
