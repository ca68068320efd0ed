#include "ui/tensor/colour/marks.h"

#include <QCoreApplication>
#include <QPainterPath>
#include <QPixmapCache>

namespace loupe {
namespace {

constexpr int badgeSide = 22;

QPainterPath shapeOf(Mark mark) {
    QPainterPath path;
    const auto line = [&](QPointF from, QPointF to) {
        path.moveTo(from);
        path.lineTo(to);
    };
    if (mark == Mark::Nan) {
        line({-5.5, -5.5}, {5.5, 5.5});
        line({-5.5, 5.5}, {5.5, -5.5});
    } else if (mark == Mark::PositiveInfinity || mark == Mark::NegativeInfinity) {
        const double up = mark == Mark::PositiveInfinity ? -1 : 1;
        path.addPolygon(QPolygonF({{0, 7 * up}, {6.5, -5 * up}, {-6.5, -5 * up}}));
        path.closeSubpath();
    } else if (mark == Mark::Above) {
        path.addEllipse(QPointF(), 6.5, 6.5);
    } else {
        path.addRect(-5.5, -5.5, 11, 11);
    }
    return path;
}

QPixmap badgeOf(Mark mark, double density) {
    const QString key = QString("mark %1 %2").arg(static_cast<int>(mark)).arg(density);
    QPixmap badge;
    if (!QPixmapCache::find(key, &badge)) {
        badge = QPixmap(QSize(badgeSide, badgeSide) * density);
        badge.setDevicePixelRatio(density);
        badge.fill(Qt::transparent);
        QPainter painter(&badge);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.translate(badgeSide / 2.0, badgeSide / 2.0);
        painter.strokePath(shapeOf(mark), QPen(QColor(20, 20, 28), 5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.strokePath(shapeOf(mark),
                           QPen(QColor(colourOf(mark)), 2.8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.end();
        QPixmapCache::insert(key, badge);
    }
    return badge;
}

} // namespace

QRgb colourOf(Mark mark) {
    constexpr std::array<QRgb, allMarks.size()> colours = {0xffff3fd4, 0xff7cf03a, 0xffa06bff, 0xffffc400, 0xff18e0e8};
    return colours[static_cast<std::size_t>(mark)];
}

QString nameOf(Mark mark) {
    switch (mark) {
    case Mark::Nan: return "NaN";
    case Mark::PositiveInfinity: return "+Inf";
    case Mark::NegativeInfinity: return "−Inf";
    case Mark::Above: return QCoreApplication::translate("Mark", "Above");
    case Mark::Below: break;
    }
    return QCoreApplication::translate("Mark", "Below");
}

void paintMark(QPainter& painter, QPointF centre, Mark mark) {
    painter.drawPixmap(centre - QPointF(badgeSide, badgeSide) / 2, badgeOf(mark, painter.device()->devicePixelRatio()));
}

void paintCursor(QPainter& painter, const QRectF& cell) {
    QRectF box({}, cell.size().expandedTo({9, 9}));
    box.moveCenter(cell.center());
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(Qt::white, 4, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(box);
    painter.setPen(QPen(Qt::black, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(box);
}

} // namespace loupe
