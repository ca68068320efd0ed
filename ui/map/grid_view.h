#pragma once

#include "engine/collection/model_grid.h"
#include "ui/tensor/colour/colour_scale.h"

#include <QWidget>

namespace loupe {

/// A table of coloured cells that shrink to fit, under the headings of their stacks.
class GridView : public QWidget {
    Q_OBJECT

public:
    struct Cell {
        enum class State : std::uint8_t { Absent, Waiting, Known, Unknown, Faulty }; ///< The last is the gravest.

        State state = State::Absent;
        double value = 0;
    };

    struct Contents {
        std::vector<ModelGrid::Row> rows;
        QStringList columns;
        std::vector<Cell> cells;
        bool hasTotals = false; ///< Whether the last row and column stand apart.
        QString unit = {};
    };

    GridView();

    void present(Contents contents);

    /// A cell goes by its column and its row, as x and y.
    QRect pixelsOf(QPoint cell) const;
    void setCursorCell(std::optional<QPoint> cell);

    QSize minimumSizeHint() const override;

signals:
    void hovered(std::optional<QPoint> cell);
    void activated(QPoint cell);
    void stackClicked(const std::string& stack);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOut();
    bool isTotal(int row) const { return m_contents.hasTotals && row + 1 == std::ssize(m_contents.rows); }
    bool startsStack(int row) const;
    int columnWidth() const;
    bool namesAreLevel() const;
    int namesHeight() const;
    int heightBesideRows() const;
    QRect headingOf(int row) const;
    std::optional<QPoint> cellAt(QPoint pixel) const;
    void paintCell(QPainter& painter, const QRect& room, const Cell& cell) const;
    void paintColumnNames(QPainter& painter) const;
    void paintRowNames(QPainter& painter) const;

    Contents m_contents;
    std::optional<ColourScale> m_scale;
    int m_longestName = 0;
    QSize m_cell;
    std::vector<int> m_tops;
    std::optional<QPoint> m_cursor;
};

} // namespace loupe
