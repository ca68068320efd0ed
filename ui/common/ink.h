#pragma once

#include <QColor>
#include <QPainterPath>

/// The colours, curves and text that diagrams are drawn with.
namespace loupe::ink {

QColor blend(const QColor& under, const QColor& over, double share);
QColor translucent(QColor colour, float alpha);

/// A curve starts and ends upright.
void curveTo(QPainterPath& path, QPointF to);
QPainterPath curve(QPointF from, QPointF to);

/// From the bottom of one rectangle to the top of another.
QPainterPath ribbon(const QRectF& above, const QRectF& below);

/// Plain text, centred vertically and not clipped.
void writeLine(QPainter& painter, const QRectF& rect, const QString& text, const QFont& font, const QColor& colour,
               Qt::Alignment alignment);

} // namespace loupe::ink
