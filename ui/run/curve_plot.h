#pragma once

#include "engine/training/series.h"
#include "ui/plots/plot.h"

namespace loupe {

/// The loss or the gradient's norm, with each checkpoint's step right above its column of the map.
class CurvePlot : public Plot {
    Q_OBJECT

public:
    using Figure = std::optional<double> training::Progress::*;

    CurvePlot(const char* name, const QString& title, Figure figure);

    /// It hides if the run has no such figures.
    void present(std::shared_ptr<const training::Series> series);
    void setColumn(std::size_t column);
    void alignWith(const QRect& strip);

signals:
    void picked(std::size_t column);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    void plot();
    void paint(QPainter& painter) const;

    Figure m_figure;
    QCPGraph* m_graph;
    std::shared_ptr<const training::Series> m_series;
    std::optional<double> m_firstLost; ///< Where it is first not finite.
    QRect m_strip;
    std::size_t m_column = 0;
};

} // namespace loupe
