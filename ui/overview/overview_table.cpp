#include "ui/overview/overview_table.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"

#include <QHeaderView>
#include <QPainter>

#include <cmath>

namespace loupe {
namespace {

using Column = OverviewModel::Column;

constexpr int padding = ListDelegate::padding;
constexpr int markSide = 14;

class CellDelegate : public ListDelegate {
public:
    CellDelegate(const OverviewModel& model, QObject* parent) : ListDelegate(Column::Name, parent), m_model(&model) {}

protected:
    QRect decorate(QPainter& painter, const QRect& cell, const QModelIndex& index) const override {
        if (index.column() == Column::Distribution) {
            if (const Measurement* measurement = m_model->measurementAt(index.row()))
                paintHistogram(painter, cell.adjusted(2 * padding, 4, -padding, -4), measurement->histogram.counts);
            return {};
        }
        if (index.column() != Column::Name)
            return cell;
        const QRect mark(cell.left() + padding + 2, cell.center().y() + 1 - markSide / 2, markSide, markSide);
        index.data(Qt::DecorationRole).value<QIcon>().paint(&painter, mark);
        return {QPoint(mark.right() + 1, cell.top()), cell.bottomRight()};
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

OverviewTable::OverviewTable(OverviewModel& model) {
    setModel(&model);
    setItemDelegate(new CellDelegate(model, this));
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

QStringList OverviewTable::cellsToCopy(const QModelIndex& current) const {
    QStringList cells;
    for (int column = 0; column < Column::ColumnCount; ++column) {
        const QString text = current.siblingAtColumn(column).data().toString();
        if (column != Column::Distribution)
            cells << (column <= Column::Type ? wording::inertInSpreadsheet(text) : text);
    }
    return cells;
}

} // namespace loupe
