#include "ui/tensor/cell_labels.h"

#include "ui/common/wording.h"

#include <QApplication>

#include <cmath>

namespace loupe {
namespace {

constexpr double roomForMark = 20;

/// As the floats of a lesson often do, which then need no more room than integers.
bool holdsShortIntegers(const Picture& picture, Range rows, Range columns) {
    for (std::int64_t row = rows.begin; row < rows.end; ++row)
        for (std::int64_t column = columns.begin; column < columns.end; ++column)
            for (const Tile& channel : *picture.tiles)
                if (const Cell& cell = channel.cells[picture.cellAt({row, column}).value_or(0)];
                    cell.hasValue() && (cell.low != std::floor(cell.low) || cell.low < -99 || cell.low > 999))
                    return false;
    return true;
}

} // namespace

bool CellLabels::haveRoom(const Viewport& viewport) {
    return std::min(viewport.cell().width(), viewport.cell().height()) >= roomForMark;
}

const QStaticText& CellLabels::laidOut(const QString& text, const QFont& font) {
    if (std::exchange(m_font, font) != font)
        m_texts.clear();
    if (!m_texts.contains(text)) {
        auto* made = new QStaticText(text);
        made->setTextFormat(Qt::PlainText);
        made->prepare({}, font);
        m_texts.insert(text, made);
    }
    return *m_texts[text];
}

void CellLabels::paint(QPainter& painter, const Picture& picture, const Viewport& viewport, bool whole) {
    const QSizeF size = viewport.cell();
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * (size.width() >= 90 ? 1.1 : size.width() >= 56 ? 0.95 : 0.82));
    painter.setFont(font);
    const QFontMetricsF metrics(font);
    const auto characters = static_cast<int>((size.width() - 5) / metrics.horizontalAdvance('0') + 0.4);
    const auto lines = static_cast<double>(picture.tiles->size());
    const Range rows = viewport.rows().intersected(picture.area().rows);
    const Range columns = viewport.columns().intersected(picture.area().columns);
    const bool numbers = characters >= (whole || holdsShortIntegers(picture, rows, columns) ? 3 : 6) &&
                         size.height() >= lines * metrics.height();

    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        for (std::int64_t column = columns.begin; column < columns.end; ++column) {
            const std::size_t number = picture.cellAt({row, column}).value_or(0);
            double line = -lines / 2;
            for (const Tile& channel : *picture.tiles) {
                const Cell& cell = channel.cells[number];
                if (!numbers && cell.marks != 0) {
                    paintMark(painter, viewport.pixelsOf({row, column}).center(), gravestOf(cell.marks));
                } else if (numbers && (cell.marks != 0 || cell.hasValue())) {
                    const QStaticText& text =
                        laidOut(cell.marks != 0 ? nameOf(gravestOf(cell.marks))
                                                : wording::compact(cell.low, size.width() >= 90 ? 4 : 3, characters),
                                font);
                    painter.setPen(qGray(picture.colours[number]) > 128 ? QColor(16, 18, 24) : QColor(Qt::white));
                    const QPointF offset(-text.size().width() / 2, line * metrics.height());
                    painter.drawStaticText(viewport.pixelsOf({row, column}).center() + offset, text);
                }
                ++line;
            }
        }
    }
}

} // namespace loupe
