#include "ui/map/grid_view.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/tensor/colour/colour_bar.h"

#include <QMouseEvent>

namespace loupe {
namespace {

constexpr int numbersWidth = 38;
constexpr int keyWidth = 74;
constexpr int totalsGap = 5;
constexpr int longestName = 170;
constexpr QSize smallestCell(2, 3);
constexpr QSize largestCell(150, 24);

} // namespace

GridView::GridView() {
    setObjectName("modelMap");
    describe(this, tr("Model map"), {});
    setAccessibleDescription(tr("Layers down and modules across. The arrow keys move, and Return opens."));
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    scaleText(this, 0.88);
    connect(&theme(), &Theme::changed, this, [this] { present(m_contents); });
}

/// Zeros are left out of the scale, or the norms that quantization leaves alone would make all weights look alike.
void GridView::present(Contents contents) {
    m_contents = std::move(contents);
    std::optional<ValueRange> range;
    for (const auto& [state, value] : m_contents.cells)
        if (state == Cell::State::Known && value > 0 && std::isfinite(value))
            range = range ? ValueRange{std::min(range->low, value), std::max(range->high, value)}
                          : ValueRange{value, value};
    m_scale.reset();
    if (range)
        m_scale.emplace(*range, Palette::Light, range->high > 30 * range->low);
    m_longestName = 0;
    for (const QString& name : std::as_const(m_contents.columns))
        m_longestName = std::clamp(fontMetrics().horizontalAdvance(name), m_longestName, longestName);
    if (m_cursor && (m_cursor->x() >= m_contents.columns.size() || m_cursor->y() >= std::ssize(m_contents.rows)))
        m_cursor.reset();
    updateGeometry();
    layOut();
    update();
}

bool GridView::startsStack(int row) const {
    return !isTotal(row) && (row == 0 || m_contents.rows[row].stack != m_contents.rows[row - 1].stack);
}

int GridView::columnWidth() const {
    const int columns = std::max(static_cast<int>(m_contents.columns.size()), 1);
    return std::clamp((width() - numbersWidth - keyWidth - totalsGap) / columns, smallestCell.width(),
                      largestCell.width());
}

/// Then they take two lines. Otherwise they stand on end.
bool GridView::namesAreLevel() const {
    return columnWidth() >= std::min(m_longestName + 6, 13 * fontMetrics().averageCharWidth());
}

int GridView::namesHeight() const {
    return namesAreLevel() ? 2 * fontMetrics().height() : m_longestName;
}

int GridView::heightBesideRows() const {
    int height = namesHeight() + 2 * totalsGap + fontMetrics().height();
    for (int row = 0; row < std::ssize(m_contents.rows); ++row)
        height += startsStack(row) ? fontMetrics().height() + 4 : 0;
    return height;
}

QSize GridView::minimumSizeHint() const {
    return {numbersWidth + keyWidth + totalsGap + smallestCell.width() * static_cast<int>(m_contents.columns.size()),
            heightBesideRows() + smallestCell.height() * static_cast<int>(m_contents.rows.size())};
}

void GridView::layOut() {
    const int rows = static_cast<int>(m_contents.rows.size());
    m_cell = {columnWidth(), std::clamp((height() - heightBesideRows()) / std::max(rows, 1), smallestCell.height(),
                                        largestCell.height())};
    m_tops.clear();
    for (int row = 0, top = namesHeight() + totalsGap; row < rows; ++row, top += m_cell.height()) {
        top += startsStack(row) ? fontMetrics().height() + 4 : isTotal(row) ? totalsGap : 0;
        m_tops.push_back(top);
    }
}

QRect GridView::pixelsOf(QPoint cell) const {
    const bool isApart = m_contents.hasTotals && cell.x() + 1 == m_contents.columns.size();
    return {QPoint(numbersWidth + cell.x() * m_cell.width() + (isApart ? totalsGap : 0), m_tops[cell.y()]), m_cell};
}

QRect GridView::headingOf(int row) const {
    return {8, m_tops[row] - fontMetrics().height() - 4, width() - keyWidth - 8, fontMetrics().height() + 4};
}

std::optional<QPoint> GridView::cellAt(QPoint pixel) const {
    const QPoint cell(
        std::min((pixel.x() - numbersWidth) / m_cell.width(), static_cast<int>(m_contents.columns.size()) - 1),
        static_cast<int>(std::ranges::upper_bound(m_tops, pixel.y()) - m_tops.begin()) - 1);
    return cell.x() >= 0 && cell.y() >= 0 && pixelsOf(cell).contains(pixel) ? std::optional(cell) : std::nullopt;
}

void GridView::setCursorCell(std::optional<QPoint> cell) {
    m_cursor = cell;
    update();
}

void GridView::paintCell(QPainter& painter, const QRect& room, const Cell& cell) const {
    const QRect face = room.adjusted(0, 0, m_cell.width() > 6 ? -1 : 0, m_cell.height() > 6 ? -1 : 0);
    if (cell.state == Cell::State::Known && cell.value > 0)
        painter.fillRect(face, m_scale && std::isfinite(cell.value) ? m_scale->colourAt(m_scale->positionOf(cell.value))
                                                                    : colourOf(Mark::Above));
    else if (cell.state == Cell::State::Known || cell.state == Cell::State::Waiting)
        painter.fillRect(face, cell.state == Cell::State::Known ? theme().border : theme().stripe);
    else if (cell.state == Cell::State::Unknown)
        painter.fillRect(face, QBrush(theme().warning, Qt::DiagCrossPattern));
    else if (cell.state == Cell::State::Faulty)
        painter.fillRect(face, colourOf(Mark::Nan));
}

void GridView::paintColumnNames(QPainter& painter) const {
    const int columns = static_cast<int>(m_contents.columns.size());
    int step = 1;
    while (step * m_cell.width() < fontMetrics().height() * (step > 1 ? 2 : 0.8))
        step *= 2;
    for (int column = 0; column < columns; column += step) {
        const QString& name = m_contents.columns[column];
        const QRect cell = pixelsOf({column, 0});
        painter.save();
        painter.setPen(m_cursor && m_cursor->x() == column ? theme().text : theme().faint);
        if (namesAreLevel()) {
            const qsizetype dot = name.lastIndexOf('.');
            const qsizetype cut = 1 + (dot < 0 ? name.lastIndexOf('_') : dot);
            const auto fitted = [&](const QString& part) {
                return fontMetrics().elidedText(part, Qt::ElideLeft, cell.width() - 4);
            };
            painter.drawText(QRect(cell.left(), totalsGap, cell.width(), namesHeight()),
                             Qt::AlignHCenter | Qt::AlignBottom,
                             fitted(name.first(cut)) + '\n' + fitted(name.sliced(cut)));
        } else {
            painter.translate(cell.center().x(), namesHeight() + totalsGap);
            painter.rotate(-90);
            painter.drawText(QRect(0, -20, longestName + 2, 40), Qt::AlignVCenter,
                             fontMetrics().elidedText(name, Qt::ElideLeft, longestName + 1));
        }
        painter.restore();
    }
}

void GridView::paintRowNames(QPainter& painter) const {
    const int step = m_cell.height() >= fontMetrics().height() - 2 ? 1 : 5;
    for (int row = 0; const auto& [stack, layer] : m_contents.rows) {
        painter.setPen(theme().text);
        if (startsStack(row))
            painter.drawText(headingOf(row), Qt::AlignVCenter,
                             (layer ? "▾ " : "▸ ") + fontMetrics().elidedText(wording::plain(stack), Qt::ElideLeft,
                                                                              headingOf(row).width() - 20));
        painter.setPen(theme().faint);
        if (!layer || *layer % step == 0)
            painter.drawText(QRect(0, pixelsOf({0, row}).center().y() - 20, numbersWidth - 6, 41),
                             Qt::AlignVCenter | Qt::AlignRight, layer ? QString::number(*layer) : tr("all"));
        ++row;
    }
}

void GridView::paintEvent(QPaintEvent* event) {
    if (m_contents.cells.empty())
        return;
    QPainter painter(this);
    const int columns = static_cast<int>(m_contents.columns.size());
    std::vector<QPoint> faults;
    for (int number = 0; const Cell& cell : m_contents.cells) {
        const QRect room = pixelsOf({number % columns, number / columns});
        if (room.intersects(event->rect()))
            paintCell(painter, room, cell);
        if (cell.state == Cell::State::Faulty)
            faults.push_back(room.center());
        ++number;
    }
    paintColumnNames(painter);
    paintRowNames(painter);
    const int keyLeft = pixelsOf({columns - 1, 0}).right() + 12;
    if (m_scale) {
        const int height = std::clamp(m_tops.back() + m_cell.height() - m_tops.front(), 90, 260);
        paintColourBar(painter, {keyLeft, m_tops.front(), keyWidth - 12, height}, *m_scale, Marks(!faults.empty()));
        painter.setPen(theme().faint);
        painter.drawText(keyLeft, m_tops.front() - 9, m_contents.unit);
    }
    for (const QPoint centre : faults)
        paintMark(painter, centre, Mark::Nan);
    if (m_cursor)
        paintCursor(painter, pixelsOf(*m_cursor));
}

void GridView::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void GridView::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<QPoint> cell = cellAt(event->pos());
    setCursor(cell ? Qt::PointingHandCursor : Qt::ArrowCursor);
    emit hovered(cell);
}

void GridView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return;
    if (const std::optional<QPoint> cell = cellAt(event->pos())) {
        setCursorCell(cell);
        return emit activated(*cell);
    }
    for (int row = 0; row < std::ssize(m_contents.rows); ++row)
        if (startsStack(row) && headingOf(row).contains(event->pos()))
            return emit stackClicked(m_contents.rows[row].stack);
}

void GridView::leaveEvent(QEvent* /*event*/) {
    emit hovered(std::nullopt);
}

void GridView::keyPressEvent(QKeyEvent* event) {
    if (m_contents.cells.empty())
        return QWidget::keyPressEvent(event);
    QPoint cell = m_cursor.value_or(QPoint());
    switch (event->key()) {
    case Qt::Key_Left: cell.rx() -= 1; break;
    case Qt::Key_Right: cell.rx() += 1; break;
    case Qt::Key_Up: cell.ry() -= 1; break;
    case Qt::Key_Down: cell.ry() += 1; break;
    case Qt::Key_Enter:
    case Qt::Key_Return: return emit activated(cell);
    case Qt::Key_Space: return emit stackClicked(m_contents.rows[cell.y()].stack);
    default: return QWidget::keyPressEvent(event);
    }
    if (QRect(0, 0, static_cast<int>(m_contents.columns.size()), static_cast<int>(m_contents.rows.size()))
            .contains(cell))
        setCursorCell(cell);
    emit hovered(m_cursor);
}

} // namespace loupe
