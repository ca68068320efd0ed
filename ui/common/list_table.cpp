#include "ui/common/list_table.h"

#include "ui/common/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>

namespace loupe {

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

void ListTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy) && currentIndex().isValid())
        QApplication::clipboard()->setText(cellsToCopy(currentIndex()).join('\t'));
    else
        QTableView::keyPressEvent(event);
}

void ListDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    if (option.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, theme().selection);
    const QRect room = decorate(*painter, option.rect, index).adjusted(padding, 0, -padding, 0);
    if (room.isEmpty())
        return;
    const Qt::TextElideMode elision = index.column() == m_nameColumn ? Qt::ElideLeft : Qt::ElideRight;
    painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
    painter->drawText(room, index.data(Qt::TextAlignmentRole).toInt(),
                      option.fontMetrics.elidedText(index.data().toString(), elision, room.width()));
}

} // namespace loupe
