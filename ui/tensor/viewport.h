#pragma once

#include "engine/analysis/mosaic.h"

#include <QRectF>

namespace loupe {

/// Which part of a plane of elements is on show, and where. On the plane, x counts columns and y rows,
/// and the element in row 2 reaches from y = 2 to y = 3.
class Viewport {
public:
    enum class Proportions : std::uint8_t {
        Natural,  ///< Square cells, unless the plane would leave most of the room empty.
        Faithful, ///< Square cells, unless the plane would be a hairline.
        Filling,  ///< The plane takes all the room.
    };

    /// Shows all of a new plane.
    void reset(Point size, Proportions proportions);
    void setRoom(const QRect& room);

    Point size() const { return m_size; }
    const QRect& room() const { return m_room; }

    /// The pixels that the plane takes.
    QRect frame() const;

    /// The part of the plane in the frame, and the elements that it touches.
    QRectF visible() const;
    Range rows() const;
    Range columns() const;

    /// The pixels that one element takes: now, and with all of the plane on show.
    QSizeF cell() const { return cellAt(m_scale); }
    QSizeF fittedCell() const { return cellAt(0); }

    QPointF toPixel(QPointF onPlane) const;
    QPointF toPlane(QPointF pixel) const;
    QRectF pixelsOf(Point element) const;

    /// Takes over the zoom and the centre of another view of a plane of this size.
    void lookAs(const Viewport& other);

    void fit();
    void zoomAt(QPointF pixel, double factor);
    void pan(QPointF pixels);

    /// Centres the element, and zooms in until it takes at least that many pixels.
    void closeUpOn(Point element, double pixels);
    void scrollTo(Point element);

private:
    double fittedScale() const;
    QSizeF cellAt(double scale) const;
    QSizeF extent() const;
    void moveTo(QPointF centre);

    Point m_size{1, 1};
    Proportions m_proportions = Proportions::Natural;
    QRect m_room{0, 0, 1, 1};
    double m_scale = 0; ///< Pixels for each element. 0 keeps the plane fitted, whatever the room.
    QPointF m_centre;
};

} // namespace loupe
