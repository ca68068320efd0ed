#pragma once

#include "ui/tensor/colour/marks.h"
#include "ui/tensor/plane_plot.h"

namespace loupe {

/// One axis as a line. Elements that share a pixel are drawn as a stroke from their lowest to their highest.
class LineView : public PlanePlot {
    Q_OBJECT

public:
    explicit LineView(Focus& focus);

    bool isSharp() const override;

protected:
    void planeReplaced() override;
    void planeChanged() override;

private:
    void plot(const Tile& tile);
    void paint(QPainter& painter);

    QCPGraph* m_graph;
    std::vector<std::pair<double, Mark>> m_marks; ///< With their places along the line.
};

} // namespace loupe
