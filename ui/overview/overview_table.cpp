#include "ui/overview/overview_table.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include <cmath>

namespace loupe {
namespace {

using Column = OverviewModel::Column;

constexpr int padding = 4;
constexpr int markSide = 14;

/// Paints cells itself: the style's own text layout is several times slower, and a scan repaints all the time.
class CellDelegate : public QStyledItemDelegate {
public:
    CellDelegate(const OverviewModel& model, QObject* parent) : QStyledItemDelegate(parent), m_model(&model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, theme().selection);
        QRect room = option.rect.adjusted(padding, 0, -padding, 0);
        if (index.column() == Column::Distribution) {
            if (const Measurement* measurement = m_model->measurementAt(index.row()))
                paintHistogram(*painter, room.adjusted(padding, 4, 0, -4), measurement->histogram.counts);
            return;
        }
        if (index.column() == Column::Name) {
            const QRect mark(room.left() + 2, room.center().y() + 1 - markSide / 2, markSide, markSide);
            index.data(Qt::DecorationRole).value<QIcon>().paint(painter, mark);
            room.setLeft(mark.right() + padding + 1);
        }
        const Qt::TextElideMode elision = index.column() == Column::Name ? Qt::ElideLeft : Qt::ElideRight;
        painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
        painter->drawText(room, index.data(Qt::TextAlignmentRole).toInt(),
                          option.fontMetrics.elidedText(index.data().toString(), elision, room.width()));
    }

private:
    static void paintHistogram(QPainter& painter, const QRect& room, const std::vector<std::int64_t>& counts) {
        if (counts.empty())
            return;
        const double tallest = std::log1p(static_cast<double>(std::ranges::max(counts)));
        const double pitch = room.width() / static_cast<double>(counts.size());
        const QColor colour = theme().dark ? theme().accent.darker(125) : theme().accent.lighter(140);
        for (std::size_t bin = 0; bin < counts.size(); ++bin) {
            if (counts[bin] == 0)
                continue;
            const int height =
                std::max(2, qRound(room.height() * std::log1p(static_cast<double>(counts[bin])) / tallest));
            const int left = qRound(pitch * static_cast<double>(bin));
            const int width = std::min(qRound(pitch * static_cast<double>(bin + 1)) - left, 8);
            painter.fillRect(room.left() + (counts.size() == 1 ? room.width() / 2 - 4 : left),
                             room.bottom() + 1 - height, width, height, colour);
        }
    }

    const OverviewModel* m_model;
};

} // namespace

void styleAsList(QTableView& table) {
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.setAlternatingRowColors(true);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.horizontalHeader()->setHighlightSections(false);
    table.verticalHeader()->hide();
    table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 9);
}

OverviewTable::OverviewTable(OverviewModel& model) {
    setModel(&model);
    setItemDelegate(new CellDelegate(model, this));
    styleAsList(*this);
    horizontalHeader()->setSortIndicator(Column::Name, Qt::AscendingOrder);
    horizontalHeader()->setMinimumSectionSize(20);
    setSortingEnabled(true);
    connect(&model, &OverviewModel::filled, viewport(), qOverload<>(&QWidget::update));
}

void OverviewTable::fitColumns() {
    const auto widthOf = [this](const QString& text) {
        return fontMetrics().horizontalAdvance(text) + 2 * padding + 3;
    };
    const auto widest = [&](Column column, int most) {
        int width = widthOf(model()->headerData(column, Qt::Horizontal).toString());
        for (int row = 0; row < std::min(model()->rowCount(), 200); ++row)
            width = std::max(width, widthOf(model()->index(row, column).data().toString().left(80)));
        return std::min(width, most * fontMetrics().averageCharWidth());
    };
    m_narrowestName = widest(Column::Name, 36) + markSide + 2 * padding;
    setColumnWidth(Column::Type, widest(Column::Type, 18));
    setColumnWidth(Column::Dimensions, widest(Column::Dimensions, 22));
    setColumnWidth(Column::Size, widthOf("88.8 MB"));
    setColumnWidth(Column::Distribution, 48 + 3 * padding);
    for (const Column column : {Column::Minimum, Column::Maximum, Column::Mean, Column::Deviation})
        setColumnWidth(column, widthOf(QString(OverviewModel::numberCharacters, '8')));
    setColumnWidth(Column::Nan, widthOf("888 k"));
    setColumnWidth(Column::Infinity, widthOf("888 k"));
    setColumnWidth(Column::Zeros, widthOf("<0.1 %"));
    setColumnWidth(Column::Outlier, widthOf("Outlier") + 2 * padding);
    stretchNames();
}

void OverviewTable::stretchNames() {
    const int others = horizontalHeader()->length() - columnWidth(Column::Name);
    setColumnWidth(Column::Name, std::max(m_narrowestName, viewport()->width() - others));
}

void OverviewTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    stretchNames();
}

void OverviewTable::keyPressEvent(QKeyEvent* event) {
    if (!event->matches(QKeySequence::Copy) || !currentIndex().isValid())
        return QTableView::keyPressEvent(event);
    QStringList cells;
    for (int column = 0; column < Column::ColumnCount; ++column) {
        const QString text = currentIndex().siblingAtColumn(column).data().toString();
        if (column != Column::Distribution)
            cells << (column <= Column::Type ? wording::inertInSpreadsheet(text) : text);
    }
    QApplication::clipboard()->setText(cells.join('\t'));
}

} // namespace loupe
