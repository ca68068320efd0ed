#include "ui/common/ink.h"

#include <QCache>
#include <QPainter>
#include <QStaticText>

namespace loupe::ink {
namespace {

/// Laying a number out takes far longer than drawing it, and most are drawn again in the next frame.
const QStaticText& prepared(const QString& text, const QFont& font) {
    static QCache<std::pair<QString, QFont>, QStaticText> cache(4000);
    if (const QStaticText* known = cache.object({text, font}))
        return *known;
    auto* made = new QStaticText(text);
    made->setTextFormat(Qt::PlainText);
    made->prepare({}, font);
    cache.insert({text, font}, made);
    return *cache.object({text, font});
}

} // namespace

QColor blend(const QColor& under, const QColor& over, double share) {
    const auto mix = [&](float a, float b) { return a + (b - a) * static_cast<float>(share); };
    return QColor::fromRgbF(mix(under.redF(), over.redF()), mix(under.greenF(), over.greenF()),
                            mix(under.blueF(), over.blueF()));
}

QColor translucent(QColor colour, float alpha) {
    colour.setAlphaF(alpha);
    return colour;
}

void curveTo(QPainterPath& path, QPointF to) {
    const QPointF from = path.currentPosition();
    const double middle = (from.y() + to.y()) / 2;
    path.cubicTo({from.x(), middle}, {to.x(), middle}, to);
}

QPainterPath curve(QPointF from, QPointF to) {
    QPainterPath path(from);
    curveTo(path, to);
    return path;
}

QPainterPath ribbon(const QRectF& above, const QRectF& below) {
    QPainterPath path = curve(above.bottomLeft(), below.topLeft());
    path.lineTo(below.topRight());
    curveTo(path, above.bottomRight());
    return path;
}

void writeLine(QPainter& painter, const QRectF& rect, const QString& text, const QFont& font, const QColor& colour,
               Qt::Alignment alignment) {
    if (text.isEmpty())
        return;
    const QStaticText& line = prepared(text, font);
    const QSizeF spare = rect.size() - line.size();
    const double left =
        alignment.testFlag(Qt::AlignLeft) ? 0 : spare.width() / (alignment.testFlag(Qt::AlignRight) ? 1 : 2);
    if (painter.font() != font)
        painter.setFont(font);
    painter.setPen(colour);
    painter.drawStaticText((rect.topLeft() + QPointF(left, spare.height() / 2)).toPoint(), line);
}

} // namespace loupe::ink
