#pragma once

#include "ui/state/go_to_actions.h"

#include <QMainWindow>

class QTabWidget;

namespace loupe {

class ConsolePanel;
class ConsoleState;
class PlotExporter;
class TensorPanel;
class TensorsPanel;

/// The panels, in their tabs and docks. It is what the window shows while a file or the console is open.
class Workbench : public QMainWindow {
    Q_OBJECT

public:
    enum class Tab : std::uint8_t { Overview, Tensor };

    Workbench(Library& library, Focus& focus, ConsoleState& console, const GoToActions& goTo, PlotExporter& exporter);

    Tab tab() const;
    void showTab(Tab tab);
    void startFiltering();
    void showConsole();

    TensorPanel& tensorPanel() const { return *m_tensor; }
    ConsolePanel& consolePanel() const { return *m_console; }
    QList<QAction*> dockActions() const { return {m_wantTensors, m_wantInspector, m_wantConsole}; }

    QByteArray saveLayout();
    void restoreLayout(const QByteArray& layout);
    void resetLayout();

private:
    QDockWidget* dock(const char* name, const QString& title, QWidget* panel, Qt::DockWidgetArea area);
    QAction* toggleFor(const QDockWidget* dock);
    void showDocks();

    Focus* m_focus;
    QTabWidget* m_tabs;
    TensorsPanel* m_tensors;
    TensorPanel* m_tensor;
    ConsolePanel* m_console;
    QDockWidget* m_tensorsDock;
    QDockWidget* m_inspectorDock;
    QDockWidget* m_consoleDock;
    QAction* m_wantTensors;
    QAction* m_wantInspector;
    QAction* m_wantConsole;
};

} // namespace loupe
