#pragma once

#include <QString>

#include <span>

class QAction;
class QWidget;

namespace loupe {

class ConsoleState;
class Focus;
class GoToActions;
class DocumentList;
class PlotExporter;

/// What the window offers to a panel.
struct PanelContext {
    DocumentList& documents;
    Focus& focus;
    ConsoleState& console;
    const GoToActions& goTo;
    PlotExporter& exporter;
    QAction* saveCompactCopy;
};

/// A panel in the middle of the window. It gets a tab, a place in the View menu, and Alt with its number.
struct TabKind {
    const char* name;     ///< As the command line and a workspace file have it.
    const char* menuText; ///< Not yet translated.
    QWidget* (*make)(const PanelContext& context);

    QString translatedMenuText() const;
};

/// From left to right.
std::span<const TabKind> tabKinds();

} // namespace loupe
