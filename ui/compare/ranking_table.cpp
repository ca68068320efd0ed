#include "ui/compare/ranking_table.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/overview/overview_table.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace loupe {
namespace {

using Column = RankingModel::Column;

constexpr int padding = 5;

class BarDelegate : public QStyledItemDelegate {
public:
    BarDelegate(const RankingModel& ranking, QObject* parent) : QStyledItemDelegate(parent), m_ranking(&ranking) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, theme().selection);
        if (index.column() == Column::RelativeError) {
            QRectF bar = option.rect.adjusted(0, 3, 0, -3);
            bar.setWidth(bar.width() * m_ranking->barOf(index.row()));
            QColor colour = theme().accent;
            colour.setAlphaF(0.25F);
            painter->fillRect(bar, colour);
        }
        const QRect room = option.rect.adjusted(padding, 0, -padding, 0);
        painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
        painter->drawText(room, index.data(Qt::TextAlignmentRole).toInt(),
                          option.fontMetrics.elidedText(index.data().toString(),
                                                        index.column() == Column::Name ? Qt::ElideLeft : Qt::ElideRight,
                                                        room.width()));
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
    styleAsList(*this);
    horizontalHeader()->setStretchLastSection(true);
}

void RankingTable::fitColumns() {
    for (int column = 0; column < Column::Note; ++column) {
        int width = fontMetrics().horizontalAdvance(model()->headerData(column, Qt::Horizontal).toString());
        const int step = 1 + model()->rowCount() / 300;
        for (int row = 0; row < model()->rowCount(); row += step)
            width = std::max(width,
                             fontMetrics().horizontalAdvance(model()->index(row, column).data().toString().left(80)));
        setColumnWidth(column, std::min(width, 34 * fontMetrics().averageCharWidth()) +
                                   (column == Column::RelativeError ? 8 : 3) * padding);
    }
    setColumnHidden(Column::Zeroed, !m_ranking->ranking().hasBlocks);
}

void RankingTable::keyPressEvent(QKeyEvent* event) {
    if (!event->matches(QKeySequence::Copy) || !currentIndex().isValid())
        return QTableView::keyPressEvent(event);
    QStringList cells;
    for (int column = 0; column < Column::ColumnCount; ++column) {
        const QString text = currentIndex().siblingAtColumn(column).data().toString();
        cells << (column == Column::Cosine ? text : wording::inertInSpreadsheet(text));
    }
    QApplication::clipboard()->setText(cells.join('\t'));
}

} // namespace loupe
