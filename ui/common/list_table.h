#pragma once

#include <QStyledItemDelegate>
#include <QTableView>

namespace loupe {

/// Gives a read-only table the Overview's look.
void styleAsList(QTableView& table);

/// A read-only table of whole rows, which copies for a spreadsheet.
class ListTable : public QTableView {
public:
    ListTable() { styleAsList(*this); }

protected:
    /// What Copy takes, when the cursor is on `current`.
    virtual QStringList cellsToCopy(const QModelIndex& current) const = 0;

    void keyPressEvent(QKeyEvent* event) override;
};

/// Paints cells itself: the style's own text layout is several times slower, and a scan repaints all the time.
class ListDelegate : public QStyledItemDelegate {
public:
    static constexpr int padding = 4;

    /// The text of `nameColumn` is shortened at its start, since names differ at their ends.
    ListDelegate(int nameColumn, QObject* parent) : QStyledItemDelegate(parent), m_nameColumn(nameColumn) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const final;

protected:
    /// Paints what the cell has besides its text, and gives the room that this leaves.
    virtual QRect decorate(QPainter& painter, const QRect& cell, const QModelIndex& index) const = 0;

private:
    int m_nameColumn;
};

} // namespace loupe
