#pragma once

#include "ui/plots/plot.h"

namespace loupe {

/// A small plot of figures against their places, from zero up.
class SeriesPlot : public Plot {
    Q_OBJECT

public:
    SeriesPlot(const char* name, const QString& title);

    /// Empty while they are awaited.
    void present(std::vector<double> values, const QString& title = {});
    const std::vector<double>& values() const { return m_values; }

    QSize sizeHint() const override { return {180, 130}; }

signals:
    void pointed(const QString& text);
    void picked(std::int64_t place);

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void plot();
    std::optional<std::int64_t> placeNear(QPointF pixel) const;

    QString m_title;
    std::vector<double> m_values;
    QCPGraph* m_graph;
};

} // namespace loupe
