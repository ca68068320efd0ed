#pragma once

#include "ui/state/focus.h"
#include "ui/tensor/arrangement.h"

#include <QAbstractScrollArea>

namespace loupe {

/// A plane as a table of its values. Qt's own table counts rows in an int, and keeps memory for each.
class NumberTable : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit NumberTable(Focus& focus);

    void present(const Arrangement& arrangement);
    void withdraw();
    void reveal(const Index& index);

    /// What the table shows for an element. Empty if that has not been read.
    QString textAt(Point point) const;
    QRect pixelsOf(Point point) const;

    /// Puts the exact values of the selection on the clipboard, with tabs between them.
    void copy();

signals:
    void hovered(const std::optional<loupe::Index>& index);
    void refused(const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    struct Block {
        Range rows;
        Range columns;
        std::vector<Element> values = {};

        const Element* at(Point point) const;
    };

    QString titleOf(int axis, std::int64_t position) const;
    Point page() const;
    Block visible() const;
    Block selection() const;
    Point pointAt(QPoint pixel) const;
    void scrollTo(Point corner);
    void read();
    void accept(Block block);
    void moveCursor(Point point, bool extend);

    Focus* m_focus;
    std::optional<TensorId> m_tensor;
    Mosaic m_mosaic;
    Point m_corner; ///< The first row and column on show.
    std::optional<Point> m_anchor;
    Point m_cursor;
    QSize m_cell;
    int m_headerWidth = 0;
    Block m_block;
    bool m_blockIsCurrent = false;
    bool m_placingBars = false;
    Ticket m_reading;
    Ticket m_copying;
};

} // namespace loupe
