#pragma once

#include "ui/plots/plot.h"
#include "ui/state/focus.h"

namespace loupe {

/// The histogram of the tensor in focus. Its two handles set the contrast, and the wheel zooms in on a part of it.
class HistogramPlot : public Plot {
    Q_OBJECT

public:
    explicit HistogramPlot(Focus& focus);

    const Histogram& histogram() const { return m_histogram; }
    double pixelOf(double value) const;

    QSize sizeHint() const override { return {240, 140}; }

protected:
    void showEvent(QShowEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    using End = double ValueRange::*;

    void restart();
    void count();
    void plot();
    void paintHandles(QPainter& painter) const;
    void zoomAt(double pixel, double factor);
    void moveHandle(End end, double pixel);
    double handlePixel(double value) const;
    double valueAt(double pixel) const;
    ValueRange wholeRange() const;

    Focus* m_focus;
    QCPGraph* m_graph;
    std::optional<ValueRange> m_zoomed;
    ValueRange m_axis; ///< What the plot spans.
    Histogram m_histogram;
    bool m_stale = false;
    End m_held = nullptr;
    Ticket m_counting;
};

} // namespace loupe
