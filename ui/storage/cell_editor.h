#pragma once

#include "ui/state/console_state.h"
#include "ui/storage/diagram.h"

#include <QLineEdit>

namespace loupe {

class DiagramView;

/// Lies over a cell, takes a number, and runs the statement that writes it.
class CellEditor : public QLineEdit {
    Q_OBJECT

public:
    CellEditor(DiagramView& view, ConsoleState& console);

    /// As Python, or empty if `text` is no number, truth value, nan or inf.
    static QString literalOf(const QString& text);

signals:
    void refused(const QString& why);

protected:
    bool event(QEvent* event) override;

private:
    void start(Diagram::Spot spot, const QString& typed);
    void commit();
    void finish();

    DiagramView* m_view;
    ConsoleState* m_console;
    command::RunOn m_write;
};

} // namespace loupe
