#pragma once

#include "ui/state/console_state.h"
#include "ui/state/focus.h"

#include <QWidget>

namespace loupe {

/// For a LoRA adapter in focus: links to its updates, and to its merge with each other file that is open.
class AdapterLinks : public QWidget {
    Q_OBJECT

public:
    AdapterLinks(DocumentList& documents, Focus& focus, ConsoleState& console);

signals:
    void failed(const QString& message);

private:
    void showLinks();
    void addLink(const char* name, const QString& text, const std::string& base);

    DocumentList* m_documents;
    Focus* m_focus;
    ConsoleState* m_console;
};

} // namespace loupe
