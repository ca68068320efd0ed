#include "ui/run/run_map.h"

#include "ui/common/icons.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/tensor/colour/marks.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QScopedValueRollback>

namespace loupe {

class RunMap::Model : public QAbstractItemModel {
public:
    explicit Model(RunMap& map) : QAbstractItemModel(&map), m_map(&map) {}

    using QAbstractItemModel::beginResetModel;
    using QAbstractItemModel::endResetModel;

    static std::uint32_t nodeOf(const QModelIndex& index) { return index.isValid() ? index.internalId() : 0; }
    QModelIndex indexOf(std::uint32_t node) const {
        return node == 0 ? QModelIndex() : createIndex(nodes()[node].place, 0, node);
    }

    QModelIndex index(int row, int column, const QModelIndex& parent) const override {
        return hasIndex(row, column, parent) ? createIndex(row, column, nodes()[nodeOf(parent)].children[row])
                                             : QModelIndex();
    }
    QModelIndex parent(const QModelIndex& index) const override { return indexOf(nodes()[nodeOf(index)].parent); }
    int rowCount(const QModelIndex& parent) const override {
        return parent.column() > 0 ? 0 : static_cast<int>(nodes()[nodeOf(parent)].children.size());
    }
    int columnCount(const QModelIndex& /*parent*/) const override { return 2; }

    QVariant data(const QModelIndex& index, int role) const override {
        const RunGrid::Node& node = nodes()[nodeOf(index)];
        const training::Series::Row* row = node.row ? &m_map->m_grid->series->rows[*node.row] : nullptr;
        if (role == Qt::SizeHintRole)
            return QSize(0, m_map->fontMetrics().height() + 3);
        if (index.column() > 0)
            return {};
        if (role == Qt::DisplayRole)
            return wording::plain(node.label) + (row && row->isFrozen ? RunMap::tr(" (frozen)") : QString());
        if (role == Qt::ForegroundRole && row && row->isState)
            return theme().faint;
        return role == Qt::ToolTipRole && row ? wording::toolTip(wording::plain(row->name)) : QVariant();
    }

private:
    const std::vector<RunGrid::Node>& nodes() const { return m_map->m_grid->nodes; }

    RunMap* m_map;
};

class RunMap::StepHeader : public QHeaderView {
public:
    explicit StepHeader(RunMap& map) : QHeaderView(Qt::Horizontal, &map), m_map(&map) {}

    QSize sizeHint() const override { return {0, fontMetrics().height() + 6}; }

protected:
    void paintSection(QPainter* painter, const QRect& room, int section) const override {
        painter->fillRect(room, theme().base);
        painter->setPen(theme().faint);
        if (section == 0)
            return painter->drawText(room.adjusted(0, 0, -8, 0), Qt::AlignVCenter | Qt::AlignRight, RunMap::tr("step"));
        const std::size_t count = m_map->m_grid->columns();
        if (count == 0)
            return;
        const auto& columns = m_map->m_grid->series->columns;
        const int width = fontMetrics().horizontalAdvance(QString::number(columns.back().step)) + 12;
        const auto placeOf = [&](std::size_t column) {
            const int left = run_strip::pixelsOf(column, count, room).center().x() - width / 2;
            return QRect(std::max(std::min(left, room.right() - width), room.left()), room.top(), width, room.height());
        };
        const auto label = [&](std::size_t column, const QColor& colour) {
            QFont struck = font();
            struck.setStrikeOut(columns[column].isDeleted);
            painter->setFont(struck);
            painter->setPen(colour);
            painter->drawText(placeOf(column), Qt::AlignCenter, QString::number(columns[column].step));
        };
        const std::size_t current = std::min(m_map->m_column, count - 1);
        const std::size_t every = width * count / std::max(room.width(), 1) + 1;
        for (std::size_t column = 0; column < count; column += every)
            if (!placeOf(column).adjusted(4, 0, -4, 0).intersects(placeOf(current)))
                label(column, theme().faint);
        label(current, theme().accent);
    }

private:
    RunMap* m_map;
};

RunMap::RunMap() : m_model(new Model(*this)) {
    setObjectName("runMap");
    setAccessibleName(tr("Map of the run"));
    setAccessibleDescription(tr("Tensors down and steps across. The arrow keys move, and Return folds or unfolds."));
    setHeader(new StepHeader(*this));
    setModel(m_model);
    header()->setStretchLastSection(true);
    header()->resizeSection(0, 42 * fontMetrics().averageCharWidth());
    setUniformRowHeights(true);
    setIndentation(12);
    setTextElideMode(Qt::ElideLeft);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMouseTracking(true);
    connect(header(), &QHeaderView::sectionResized, this, &RunMap::stripMoved);
    connect(&theme(), &Theme::changed, this, [this] { present(m_grid); });
}

void RunMap::present(std::shared_ptr<const RunGrid> grid) {
    const QScopedValueRollback quiet(m_isQuiet, true);
    const bool hasOtherRows = grid->nodes != m_grid->nodes;
    if (hasOtherRows)
        m_model->beginResetModel();
    m_grid = std::move(grid);
    m_colours = run_strip::coloursFor(m_grid->shade);
    if (hasOtherRows) {
        m_model->endResetModel();
        unfoldWhatFits();
    }
    setColumn(m_column);
}

/// Level by level, and groups only.
void RunMap::unfoldWhatFits() {
    constexpr std::size_t rowsOnScreen = 26;
    std::vector<std::uint32_t> level = m_grid->nodes.front().children;
    for (std::size_t rows = level.size(); !level.empty();) {
        std::erase_if(level, [&](std::uint32_t node) {
            return m_grid->nodes[node].row || m_grid->series->rows[m_grid->rowAt(node, 0)].isState;
        });
        std::vector<std::uint32_t> next;
        for (const std::uint32_t group : level)
            std::ranges::copy(m_grid->nodes[group].children, std::back_inserter(next));
        if (rows > rowsOnScreen / 4 && rows + next.size() > rowsOnScreen)
            return;
        for (const std::uint32_t group : level)
            expand(m_model->indexOf(group));
        rows += next.size();
        level = std::move(next);
    }
}

void RunMap::setColumn(std::size_t column) {
    m_column = std::min(column, std::max<std::size_t>(m_grid->columns(), 1) - 1);
    viewport()->update();
    header()->viewport()->update();
}

void RunMap::showRow(std::size_t row) {
    const QScopedValueRollback quiet(m_isQuiet, true);
    const QModelIndex index = m_model->indexOf(m_grid->nodeOfRow[row]);
    setCurrentIndex(index);
    scrollTo(index, PositionAtCenter);
}

QRect RunMap::strip() const {
    return {viewport()->x() + columnViewportPosition(1), 0, viewport()->width() - columnViewportPosition(1), height()};
}

void RunMap::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    emit stripMoved();
}

QRect RunMap::stripOf(const QModelIndex& index) const {
    return visualRect(index.siblingAtColumn(1));
}

QRect RunMap::pixelsOf(std::size_t row, std::size_t column) const {
    const QRect room = stripOf(m_model->indexOf(m_grid->nodeOfRow[row]));
    return room.isEmpty() ? room : run_strip::pixelsOf(column, m_grid->columns(), room);
}

QModelIndex RunMap::nearestOnShow(std::size_t row) const {
    QModelIndex nearest = m_model->indexOf(m_grid->nodeOfRow[row]);
    for (QModelIndex above = nearest.parent(); above.isValid(); above = above.parent())
        nearest = isExpanded(above) ? nearest : above;
    return nearest;
}

void RunMap::drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    QTreeView::drawRow(painter, option, index);
    const QRect room(columnViewportPosition(1), option.rect.top(), columnWidth(1), option.rect.height());
    run_strip::paint(*painter, room, m_grid->cellsOf(Model::nodeOf(index)), m_colours);
}

void RunMap::paintEvent(QPaintEvent* event) {
    QTreeView::paintEvent(event);
    if (m_grid->columns() == 0)
        return;
    QPainter painter(viewport());
    const auto cellOf = [&](const QModelIndex& index, std::size_t column) {
        return run_strip::pixelsOf(column, m_grid->columns(), stripOf(index));
    };
    if (const auto& first = m_grid->series->firstTrouble; first && first->row) {
        const QPoint centre = cellOf(nearestOnShow(*first->row), first->column).center();
        const QRect badge(centre - QPoint(7, 7), QSize(16, 16));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().base);
        painter.drawEllipse(badge.adjusted(-2, -2, 2, 2));
        iconOf(severityOf(first->remark->kind)).paint(&painter, badge);
    }
    if (currentIndex().isValid() && !stripOf(currentIndex()).isEmpty())
        paintCursor(painter, cellOf(currentIndex(), m_column));
}

void RunMap::pick() {
    if (!m_isQuiet && currentIndex().isValid() && m_grid->columns() > 0)
        emit picked(m_grid->rowAt(Model::nodeOf(currentIndex()), m_column), m_column);
}

void RunMap::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTreeView::currentChanged(current, previous);
    viewport()->update();
    pick();
}

void RunMap::mousePressEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    if (index.column() != 1)
        return QTreeView::mousePressEvent(event);
    setColumn(run_strip::columnAt(event->pos().x(), m_grid->columns(), stripOf(index)));
    const std::size_t row = m_grid->rowAt(Model::nodeOf(index), m_column);
    {
        const QScopedValueRollback quiet(m_isQuiet, true);
        setCurrentIndex(m_model->indexOf(m_grid->nodeOfRow[row])); // It unfolds the group.
    }
    pick();
}

void RunMap::mouseMoveEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    if (index.column() != 1)
        return emit hovered(std::nullopt);
    const std::size_t column = run_strip::columnAt(event->pos().x(), m_grid->columns(), stripOf(index));
    emit hovered(std::pair(m_grid->rowAt(Model::nodeOf(index), column), column));
}

void RunMap::focusInEvent(QFocusEvent* event) {
    const QScopedValueRollback quiet(m_isQuiet, true); // It puts the cursor on the first row, if it is on none.
    QTreeView::focusInEvent(event);
}

void RunMap::leaveEvent(QEvent* /*event*/) {
    emit hovered(std::nullopt);
}

void RunMap::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        setColumn(event->key() == Qt::Key_Right ? m_column + 1 : std::max<std::size_t>(m_column, 1) - 1);
        pick();
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        setExpanded(currentIndex().siblingAtColumn(0), !isExpanded(currentIndex().siblingAtColumn(0)));
    } else {
        QTreeView::keyPressEvent(event);
    }
}

} // namespace loupe
