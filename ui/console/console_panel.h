#pragma once

#include "ui/state/console_state.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QProgressBar;

namespace loupe {

class CodeInput;
class Transcript;

class ConsolePanel : public QWidget {
    Q_OBJECT

public:
    explicit ConsolePanel(ConsoleState& console);

    CodeInput& input() const { return *m_input; }
    QAction* interruptAction() const { return m_interrupt; }
    QAction* clearAction() const { return m_clear; }

    QSize sizeHint() const override { return {600, 130}; }

private:
    void showProgress();

    ConsoleState* m_console;
    Transcript* m_transcript;
    CodeInput* m_input;
    QComboBox* m_language;
    QWidget* m_activity;
    QLabel* m_elapsed;
    QProgressBar* m_progress;
    QAction* m_interrupt;
    QAction* m_clear;
    QTimer m_ticker;
};

} // namespace loupe
