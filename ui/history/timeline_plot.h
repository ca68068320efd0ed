#pragma once

#include "ui/plots/plot.h"
#include "ui/state/console_state.h"

namespace loupe {

/// A bar for each step of the history: the bytes that tensors hold, and those that it allocated, shared and freed.
/// A click goes to just after a step.
class TimelinePlot : public Plot {
    Q_OBJECT

public:
    explicit TimelinePlot(ConsoleState& console);

    /// The step under the mouse, or else the last that is done.
    std::optional<std::size_t> stepOnShow() const;

    QRectF columnOf(std::size_t step) const;

    QSize sizeHint() const override { return {300, 90}; }

signals:
    void stepOnShowChanged();

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* /*event*/) override {}
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override {}
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* /*event*/) override { hover(std::nullopt); }

private:
    QRectF chart() const;
    void hover(std::optional<std::size_t> step);
    void paintBars(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;

    ConsoleState* m_console;
    std::optional<std::size_t> m_hovered;
};

} // namespace loupe
