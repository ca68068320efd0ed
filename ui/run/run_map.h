#pragma once

#include "ui/run/run_strip.h"

#include <QTreeView>

namespace loupe {

/// Tensors down and steps across. A group shows the gravest of its members.
class RunMap : public QTreeView {
    Q_OBJECT

public:
    RunMap();

    /// What is unfolded stays so, unless there are other tensors now.
    void present(std::shared_ptr<const RunGrid> grid);
    const std::shared_ptr<const RunGrid>& grid() const { return m_grid; }

    void setColumn(std::size_t column);

    /// Unfolds the way to it, and puts the cursor on it.
    void showRow(std::size_t row);

    /// In the viewport. Empty while the row is folded away.
    QRect pixelsOf(std::size_t row, std::size_t column) const;

    /// Where the steps lie across the whole widget.
    QRect strip() const;

signals:
    void picked(std::size_t row, std::size_t column);
    void hovered(std::optional<std::pair<std::size_t, std::size_t>> rowAndColumn);
    void stripMoved();

protected:
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    class Model;
    class StepHeader;

    QRect stripOf(const QModelIndex& index) const;
    QModelIndex nearestOnShow(std::size_t row) const;
    void unfoldWhatFits();
    void pick();

    std::shared_ptr<const RunGrid> m_grid = std::make_shared<RunGrid>();
    Model* m_model;
    run_strip::LevelColours m_colours = {};
    std::size_t m_column = 0;
    bool m_isQuiet = false; ///< While the cursor moves other than by the user.
};

} // namespace loupe
