#include "ui/tensor/colour/colour_bar.h"

#include "ui/common/theme.h"
#include "ui/plots/ticks.h"

namespace loupe {
namespace {

constexpr int barWidth = 12;
constexpr int legendPitch = 22;

} // namespace

void paintColourBar(QPainter& painter, const QRect& room, const ColourScale& scale, Marks marks) {
    const int legendHeight = marks.any() ? static_cast<int>(marks.count()) * legendPitch + 8 : 0;
    const QRect bar(room.left(), room.top(), barWidth, std::max(room.height() - legendHeight, 24));
    const auto [low, high] = scale.range();
    const double bottom = scale.positionOf(low);
    const double top = scale.positionOf(high);

    QImage gradient(1, bar.height(), QImage::Format_RGB32);
    for (int y = 0; y < bar.height(); ++y)
        gradient.setPixel(0, y, scale.colourAt(std::lerp(top, bottom, (y + 0.5) / bar.height())));
    painter.drawImage(bar, gradient);
    painter.setPen(theme().border);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(bar);

    const auto label = [&](int y, const QString& text) {
        painter.setPen(theme().faint);
        const QRect line(QPoint(bar.right() + 9, y - 10), QPoint(room.right(), y + 9));
        // Where the range is narrow, as for times, it is the last digits that differ.
        painter.drawText(line, Qt::AlignVCenter, painter.fontMetrics().elidedText(text, Qt::ElideLeft, line.width()));
    };
    const int wanted = std::clamp(bar.height() / 55, 2, 7);
    std::vector<int> taken;
    for (const Tick& tick : scale.logarithmic() ? decadeTicks(low, high) : roundTicks(low, high, wanted)) {
        const double share = top > bottom ? (top - scale.positionOf(tick.value)) / (top - bottom) : 0.5;
        const int y = bar.top() + qRound(share * bar.height());
        if (std::ranges::any_of(taken, [&](int other) { return std::abs(other - y) < painter.fontMetrics().height(); }))
            continue;
        taken.push_back(y);
        painter.setPen(theme().disabled);
        painter.drawLine(bar.right() + 1, y, bar.right() + 5, y);
        label(y, tick.label);
    }

    int y = bar.bottom();
    for (const Mark mark : allMarks) {
        if (marks[static_cast<std::size_t>(mark)]) {
            y += legendPitch;
            paintMark(painter, QPointF(bar.left() + barWidth / 2.0 - 1, y), mark);
            label(y, nameOf(mark));
        }
    }
}

} // namespace loupe
