#pragma once

#include "ui/plots/plot.h"
#include "ui/tensor/arrangement.h"
#include "ui/tensor/tile_feed.h"

namespace loupe {

/// A plot of a plane of the tensor in focus, which the mouse and the keyboard zoom, pan and point into.
class PlanePlot : public Plot {
    Q_OBJECT

public:
    /// Keeps the zoom if only the sliders have moved.
    void present(const Arrangement& arrangement);

    /// Stops reading, and lets go of what was read.
    void withdraw();

    void reveal(const Index& index);
    void zoom(double factor);
    void fit();
    void lookAs(const Viewport& other);

    const Viewport& planeViewport() const { return m_viewport; }

    /// Whether what is drawn is as fine as the screen can show.
    virtual bool isSharp() const = 0;

signals:
    /// It was zoomed or panned, other than by lookAs.
    void moved(const loupe::Viewport& viewport);
    void hovered(const std::optional<loupe::Index>& index);

protected:
    /// `margins` is the room around the plane, and `closeUp` the pixels that a revealed element gets.
    PlanePlot(Focus& focus, QMargins margins, double closeUp);

    Focus& focus() const { return *m_focus; }
    const TileFeed& feed() const { return m_feed; }
    const Mosaic& mosaic() const { return m_mosaic; }
    const Arrangement& arrangement() const { return m_arrangement; }

    /// Where the cursor is, if it is on this plane.
    std::optional<Point> cursorPoint() const;

    /// Says how far the first reading has come.
    void paintProgress(QPainter& painter) const;

    /// The plane is another tensor's or laid out anew, so nothing that was drawn still holds.
    virtual void planeReplaced() = 0;

    /// The view has moved, or tiles have arrived.
    virtual void planeChanged() = 0;

    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    void refresh();
    void finishMove();
    void zoomAt(QPointF pixel, double factor);
    void stepCursor(Point step);
    std::optional<Index> indexUnder(QPointF pixel) const;

    Focus* m_focus;
    QMargins m_margins;
    double m_closeUp;
    Arrangement m_arrangement;
    std::optional<Plane> m_plane;
    Mosaic m_mosaic;
    Viewport m_viewport;
    TileFeed m_feed;
    QTimer m_progressTicker;
    QElapsedTimer m_waited;
    std::optional<QPointF> m_grip; ///< Where the mouse was, while its button is down.
    bool m_dragging = false;
};

} // namespace loupe
