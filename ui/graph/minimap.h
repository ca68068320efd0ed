#pragma once

#include "ui/graph/drawing.h"

#include <QPixmap>
#include <QWidget>

namespace loupe {

/// All of a graph in a corner, with a frame around what is on show. A long graph is squeezed to fit.
class Minimap : public QWidget {
    Q_OBJECT

public:
    explicit Minimap(QWidget* parent);

    void setDrawing(std::shared_ptr<const Drawing> drawing);
    /// It hides itself while all of the graph is within that area.
    void follow(const QRectF& area);

signals:
    /// In the scene's units.
    void pointed(QPointF point);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    QTransform toMap() const;

    std::shared_ptr<const Drawing> m_drawing;
    QRectF m_area;
    QPixmap m_picture;
};

} // namespace loupe
