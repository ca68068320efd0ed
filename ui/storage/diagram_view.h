#pragma once

#include "ui/plots/plot.h"
#include "ui/storage/diagram_feed.h"
#include "ui/storage/diagram_painter.h"

#include <QVariantAnimation>

namespace loupe {

/// Shows the diagram, and has it follow the mouse and the keys.
class DiagramView : public Plot {
    Q_OBJECT

public:
    DiagramView(DiagramFeed& feed, QScrollBar& scrollBar);

    const Diagram& diagram() const { return m_diagram; }
    void present(Diagram diagram);
    void setUnit(Diagram::Unit unit);

    /// The element under the mouse, or else the one that was last clicked or reached with the keys.
    const std::optional<Diagram::Spot>& spot() const { return m_spot; }

    /// The cursor waits for a tensor that is not on show yet. With no index, there is none.
    void putCursor(const QString& tensor, const std::optional<Index>& index);

    /// In this widget.
    QRect placeOf(const QRectF& inDiagram) const { return inDiagram.translated(0, -m_scrollBar->value()).toRect(); }

    bool isMoving() const { return m_animation.state() == QAbstractAnimation::Running; }

signals:
    void spotChanged();
    void picked(const QString& tensor, bool asOther);
    void editRequested(const loupe::Diagram::Spot& spot, const QString& typed);

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* /*event*/) override { m_draggedCard.reset(); }
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Cursor {
        QString tensor;
        Index index;
    };

    QPointF inDiagram(QPointF point) const { return point + QPointF(0, m_scrollBar->value()); }
    void refit();
    void arrange();
    void point(bool evenIfSame = false);
    void dragStrip(double x);
    void moveCursor(CellWindow::Direction direction, std::int64_t steps);
    void moveToGrid(int step);
    void scrollTo(const QRectF& box);

    DiagramFeed* m_feed;
    QScrollBar* m_scrollBar;
    Diagram m_diagram;
    Diagram::Unit m_unit = Diagram::Unit::Item;
    double m_scale = 1;
    std::optional<QPointF> m_mouse;
    std::optional<Cursor> m_cursor;
    std::optional<Diagram::Spot> m_spot;
    std::optional<std::size_t> m_draggedCard;
    int m_wheelRest = 0;
    QVariantAnimation m_animation;
    DiagramMoment m_moment;
};

} // namespace loupe
