#pragma once

#include "ui/graph/graph_painter.h"

#include <QWidget>

namespace loupe {

class Minimap;

/// Shows a drawing, and turns the mouse and the keyboard into moves and requests.
class GraphView : public QWidget {
    Q_OBJECT

public:
    GraphView();

    /// Null for none. What is on show stays where it is, and nothing is selected.
    void setDrawing(std::shared_ptr<const Drawing> drawing);
    const std::shared_ptr<const Drawing>& drawing() const { return m_drawing; }

    int selectedCard() const { return m_emphasis.selectedCard; }
    void select(int card);

    double zoom() const { return m_zoom; }
    QPointF toWidget(QPointF point) const { return point * m_zoom + m_shift; }
    void moveBy(QPointF pixels);
    void zoomBy(double factor, std::optional<QPointF> centre = {});
    void fit();
    /// All of the graph if it is legible so, and else its top. It stays so when the view is resized, until the user
    /// moves.
    void showStart();
    /// Scrolls as little as brings it in sight, and zooms in if it could not be read.
    void reveal(const QRectF& rect);

signals:
    void selectionChanged();
    void hovered(const loupe::Drawing::Spot& spot);
    void valueActivated(int value);
    void groupToggled(int group);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF shownArea() const;
    double naturalZoom() const;
    double fittingZoom() const;
    void place(double zoom, QPointF shift);
    void hover(const Drawing::Spot& spot);
    void activate(int card);
    void goTo(int card);

    std::shared_ptr<const Drawing> m_drawing;
    Emphasis m_emphasis;
    double m_zoom = 1;
    QPointF m_shift;
    bool m_atStart = true;
    std::optional<QPointF> m_grip;
    bool m_dragged = false;
    Minimap* m_minimap;
};

} // namespace loupe
