#include "ui/compare/ranking_table.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"

#include <QHeaderView>
#include <QPainter>

namespace loupe {
namespace {

using Column = RankingModel::Column;

class BarDelegate : public ListDelegate {
public:
    BarDelegate(const RankingModel& ranking, QObject* parent)
        : ListDelegate(Column::Name, parent), m_ranking(&ranking) {}

protected:
    QRect decorate(QPainter& painter, const QRect& cell, const QModelIndex& index) const override {
        if (index.column() == Column::RelativeError) {
            QRectF bar = cell.adjusted(0, 3, 0, -3);
            bar.setWidth(bar.width() * m_ranking->barOf(index.row()));
            QColor colour = theme().accent;
            colour.setAlphaF(0.25F);
            painter.fillRect(bar, colour);
        }
        return cell;
    }

private:
    const RankingModel* m_ranking;
};

} // namespace

RankingTable::RankingTable(RankingModel& ranking) : m_ranking(&ranking) {
    setObjectName("ranking");
    setAccessibleName(RankingModel::tr("Tensors, ranked by error"));
    setModel(&ranking);
    setItemDelegate(new BarDelegate(ranking, this));
    horizontalHeader()->setStretchLastSection(true);
}

void RankingTable::fitColumns() {
    for (int column = 0; column < Column::Note; ++column) {
        int width = fontMetrics().horizontalAdvance(model()->headerData(column, Qt::Horizontal).toString());
        const int step = 1 + model()->rowCount() / 300;
        for (int row = 0; row < model()->rowCount(); row += step)
            width = std::max(width,
                             fontMetrics().horizontalAdvance(model()->index(row, column).data().toString().left(80)));
        setColumnWidth(column, std::min(width, 64 * fontMetrics().averageCharWidth()) +
                                   (column == Column::RelativeError ? 10 : 4) * ListDelegate::padding);
    }
    setColumnHidden(Column::Zeroed, !m_ranking->ranking().hasBlocks);
}

QStringList RankingTable::cellsToCopy(const QModelIndex& current) const {
    QStringList cells;
    for (int column = 0; column < Column::ColumnCount; ++column) {
        const QString text = current.siblingAtColumn(column).data().toString();
        cells << (column == Column::Cosine ? text : wording::inertInSpreadsheet(text));
    }
    return cells;
}

} // namespace loupe
