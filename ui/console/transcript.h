#pragma once

#include "engine/session/console_run.h"
#include "ui/console/highlighter.h"

#include <QPlainTextEdit>

namespace loupe {

/// What was run, what it printed, and what it did to memory. It keeps the latest few thousand lines.
class Transcript : public QPlainTextEdit {
    Q_OBJECT

public:
    Transcript();

    void add(const ConsoleRun::News& news);
    void wipe();

private:
    using Role = Highlighter::Role;

    /// `first` and `rest` go before the first line and the others.
    void addLines(QTextCursor& end, Role role, const QString& text, const QString& first = {},
                  const QString& rest = {});
    void addPrinted(QTextCursor& end, QString text);
    void addError(QTextCursor& end, const script::ScriptError& error);

    bool m_lineIsOpen = false; ///< Whether print has yet to end its line.
};

} // namespace loupe
