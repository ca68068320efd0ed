#pragma once

#include "ui/state/console_state.h"

#include <QDialog>

class QLabel;
class QTableWidget;

namespace loupe {

/// Has the console's statements run on the CPU and through Vulkan, and lists each op's error and times.
class ComparisonDialog : public QDialog {
    Q_OBJECT

public:
    ComparisonDialog(ConsoleState& console, QWidget* parent);

private:
    void present(const BackendComparison& comparison);

    QLabel* m_summary;
    QLabel* m_method;
    QTableWidget* m_table;
};

} // namespace loupe
