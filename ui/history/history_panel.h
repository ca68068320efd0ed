#pragma once

#include "ui/state/console_state.h"

#include <QFrame>

class QLabel;

namespace loupe {

class PlotExporter;
class TimelinePlot;

/// Where the workspace is in its history, with the memory timeline. It shows once any code has run.
class HistoryPanel : public QFrame {
    Q_OBJECT

public:
    HistoryPanel(ConsoleState& console, PlotExporter& exporter);

    QAction* undoAction() const { return m_undo; }
    QAction* redoAction() const { return m_redo; }

private:
    void present();

    ConsoleState* m_console;
    TimelinePlot* m_timeline;
    QLabel* m_position;
    QLabel* m_code;
    QAction* m_undo;
    QAction* m_redo;
};

} // namespace loupe
