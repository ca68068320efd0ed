#pragma once

#include "ui/tensor/cell_labels.h"
#include "ui/tensor/colour/levels.h"
#include "ui/tensor/plane_plot.h"

namespace loupe {

/// The heatmap, the grid of heatmaps and the image: views that give each element a colour.
class HeatmapView : public PlanePlot {
    Q_OBJECT

public:
    /// A compact one has no titles on its axes, so that several fit side by side.
    enum class Frame : std::uint8_t { Full, Compact };

    explicit HeatmapView(Focus& focus, Frame frame = Frame::Full);

    void setLogarithmic(bool logarithmic);
    void setPooling(Pooling pooling);

    bool isSharp() const override;

protected:
    void planeReplaced() override;
    void planeChanged() override;

private:
    /// One of the feed's tiles in colour. The last picture stays on show until the next is ready.
    struct Layer {
        std::shared_ptr<const Picture> picture;
        Ticket colouring;
    };

    void recolour();
    void findLevels();
    void colour(Layer& layer, const Tiles& tiles, const Look& look);
    std::optional<Look> look() const;
    const Picture* finest() const;
    void placeAxes();
    void paint(QPainter& painter);
    void paintTokens(QPainter& painter) const;
    void paintPanelEdges(QPainter& painter) const;

    bool m_compact;
    bool m_logarithmic = false;
    Pooling m_pooling = Pooling::Extreme;
    std::weak_ptr<const std::vector<Tile>> m_levelled; ///< What the levels are of, or are being found of.
    std::optional<Levels> m_levels;
    Ticket m_levelling;
    Layer m_base;
    Layer m_detail;
    QImage m_frame;
    CellLabels m_labels;
};

} // namespace loupe
