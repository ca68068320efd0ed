#include "ui/run/run_strip.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/tensor/colour/colour_scale.h"
#include "ui/tensor/colour/marks.h"

#include <QCoreApplication>

namespace loupe::run_strip {

QRect pixelsOf(std::size_t column, std::size_t columns, const QRect& strip) {
    const auto edge = [&](std::size_t at) { return strip.left() + static_cast<int>(at * strip.width() / columns); };
    return {edge(column), strip.top(), std::max(edge(column + 1) - edge(column), 1), strip.height()};
}

std::size_t columnAt(int x, std::size_t columns, const QRect& strip) {
    const int width = std::max(strip.width(), 1);
    return ((std::clamp(x - strip.left(), 0, width - 1) + 1) * columns - 1) / width;
}

LevelColours coloursFor(Shade shade) {
    const ColourScale scale({shade == Shade::Growth ? -1.0 : 0.0, 1}, theme().dark ? Palette::Dark : Palette::Light,
                            false);
    LevelColours colours{};
    for (int level = RunGrid::Lowest; level <= RunGrid::Highest; ++level)
        colours.at(level) = scale.colourAt((level - RunGrid::Lowest) / double{RunGrid::Highest - RunGrid::Lowest});
    colours[RunGrid::Absent] = theme().base.rgb();
    colours[RunGrid::Zero] = theme().border.rgb();
    colours[RunGrid::Unread] = theme().faint.rgb();
    colours[RunGrid::Infinite] = colourOf(Mark::PositiveInfinity);
    colours[RunGrid::Nan] = colourOf(Mark::Nan);
    return colours;
}

void paint(QPainter& painter, const QRect& strip, std::span<const RunGrid::Cell> cells, const LevelColours& colours) {
    if (cells.empty() || strip.width() < 1)
        return;
    std::vector<RunGrid::Cell> pixels(strip.width());
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const QRect room = pixelsOf(column, cells.size(), {0, 0, strip.width(), 1});
        for (RunGrid::Cell& pixel : std::span(pixels).subspan(room.left(), room.width() - (room.width() > 8 ? 1 : 0)))
            pixel = {std::max(pixel.level, cells[column].level), std::max(pixel.severity, cells[column].severity)};
    }
    QImage lines(strip.width(), 2, QImage::Format_RGB32);
    auto* face = reinterpret_cast<QRgb*>(lines.scanLine(0));
    auto* underline = reinterpret_cast<QRgb*>(lines.scanLine(1));
    for (const auto& [level, severity] : pixels) {
        const bool isUnderlined = severity >= Severity::Warning && level < RunGrid::Infinite;
        *face++ = colours[level];
        *underline++ = isUnderlined ? theme().colourOf(severity).rgb() : colours[level];
    }
    constexpr int underlineHeight = 3;
    const QRect upper = strip.adjusted(0, 0, 0, -underlineHeight - 1);
    painter.drawImage(upper, lines, QRect(0, 0, strip.width(), 1));
    painter.drawImage(QRect(upper.left(), upper.bottom() + 1, upper.width(), underlineHeight), lines,
                      QRect(0, 1, strip.width(), 1));
}

void paintKey(QPainter& painter, const QRect& room, const RunGrid& grid) {
    const LevelColours colours = coloursFor(grid.shade);
    int x = room.left();
    const auto write = [&](const QString& text) {
        painter.setPen(theme().faint);
        painter.drawText(QRect(x, room.top(), room.right() - x, room.height()), Qt::AlignVCenter, text);
        x += painter.fontMetrics().horizontalAdvance(text) + 6;
    };
    const auto figure = [&](double decade) {
        return (grid.shade == Shade::Growth ? "×" : "") + wording::rounded(std::pow(10.0, decade), 4);
    };
    write(figure(grid.decades.low));
    for (int level = RunGrid::Lowest; level <= RunGrid::Highest; level += 2)
        painter.fillRect(x++, room.center().y() - 4, 1, 10, colours.at(level));
    x += 6;
    write(figure(grid.decades.high));
    const std::initializer_list<std::pair<RunGrid::Level, QString>> marks = {
        {RunGrid::Nan, "NaN"},
        {RunGrid::Infinite, "∞"},
        {RunGrid::Unread, QCoreApplication::translate("RunMap", "not read")}};
    for (const auto& [level, name] : marks) {
        if (grid.levels.test(level)) {
            painter.fillRect(x + 8, room.center().y() - 4, 10, 10, colours.at(level));
            x += 23;
            write(name);
        }
    }
}

} // namespace loupe::run_strip
