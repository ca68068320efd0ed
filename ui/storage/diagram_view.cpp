#include "ui/storage/diagram_view.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/storage/diagram_layout.h"
#include "ui/storage/diagram_text.h"

namespace loupe {

using Direction = CellWindow::Direction;

DiagramView::DiagramView(DiagramFeed& feed, QScrollBar& scrollBar) : m_feed(&feed), m_scrollBar(&scrollBar) {
    setObjectName("diagram");
    setAccessibleName(tr("Tensors and their storages"));
    for (QCPAxis* axis : axisRect()->axes())
        axis->setVisible(false);
    addPainter([this](QPainter& painter) {
        painter.save();
        painter.setClipRect(rect(), Qt::IntersectClip);
        painter.translate(0, -m_scrollBar->value());
        paintDiagram(painter, m_diagram, rect().translated(0, m_scrollBar->value()), m_moment);
        painter.restore();
    });

    m_animation.setStartValue(0.0);
    m_animation.setEndValue(1.0);
    m_animation.setDuration(1300);
    connect(&m_animation, &QVariantAnimation::valueChanged, this, [this](const QVariant& value) {
        // First the parts move, as when a clone splits off, and then the write is seen.
        const double time = value.toDouble();
        m_moment = {QEasingCurve(QEasingCurve::InOutCubic).valueForProgress(std::min(time / 0.45, 1.0)),
                    std::min({time / 0.1, 1.0, (1 - time) / 0.45})};
        replotSoon();
    });
    connect(m_scrollBar, &QScrollBar::valueChanged, this, [this] {
        m_diagram.keepStripsAbove(m_scrollBar->value() + height());
        point();
        replotSoon();
    });
    connect(&theme(), &Theme::changed, this, &DiagramView::refit);
}

void DiagramView::present(Diagram diagram) {
    const Diagram before = std::exchange(m_diagram, std::move(diagram));
    m_spot.reset();
    m_diagram.unit = m_unit;
    const auto sameGrids = [](const Diagram::Card& a, const Diagram::Card& b) {
        const auto shapeOf = [](const Diagram::Grid& grid) { return std::tie(grid.name, grid.window.shape()); };
        return std::ranges::equal(a.grids, b.grids, {}, shapeOf, shapeOf);
    };
    // Nothing changes its size under the mouse because a grid has scrolled.
    if (before.listing == m_diagram.listing && std::ranges::equal(before.cards, m_diagram.cards, sameGrids))
        arrange();
    else
        refit();
    if (m_diagram.listing && m_diagram.arriveFrom(before)) {
        m_animation.stop();
        m_moment = {0, 0};
        m_animation.start();
    } else if (before.listing != m_diagram.listing || m_moment.arrived < 1) {
        m_animation.stop();
        m_moment = {};
    }
    if (before.firstBuffer != m_diagram.firstBuffer || before.cards.empty()) {
        m_scrollBar->setValue(0);
        m_draggedCard.reset();
    }
    if (before.written != m_diagram.written && !underMouse())
        for (const Diagram::Card& card : m_diagram.cards)
            if (const auto grid = std::ranges::find(card.grids, m_diagram.written, &Diagram::Grid::name);
                grid != card.grids.end())
                scrollTo(card.box.height() < height() ? card.box : grid->box.adjusted(0, 0, 0, 4 * m_diagram.line));
}

void DiagramView::setUnit(Diagram::Unit unit) {
    m_diagram.unit = m_unit = unit;
    refit();
}

void DiagramView::refit() {
    m_scale = scaleThatFits(m_diagram, size());
    for (Diagram::Card& card : m_diagram.cards)
        card.boxBefore = {};
    arrange();
}

void DiagramView::arrange() {
    layOut(m_diagram, size(), m_scale);
    m_scrollBar->setRange(0, std::max(0, qCeil(m_diagram.size.height()) - height()));
    m_scrollBar->setPageStep(height());
    m_scrollBar->setSingleStep(qRound(2 * m_diagram.line));
    m_scrollBar->setVisible(m_scrollBar->maximum() > 0);
    m_diagram.keepStripsAbove(m_scrollBar->value() + height());
    point(true);
}

void DiagramView::scrollTo(const QRectF& box) {
    const int least = qCeil(box.bottom() + m_diagram.line / 2) - height();
    m_scrollBar->setValue(std::min(std::max(m_scrollBar->value(), least), qFloor(box.top() - m_diagram.line / 2)));
}

void DiagramView::putCursor(const QString& tensor, const std::optional<Index>& index) {
    m_cursor = index ? std::optional<Cursor>({tensor, *index}) : std::nullopt;
    point();
}

void DiagramView::point(bool evenIfSame) {
    std::optional<Diagram::Spot> spot = m_mouse ? m_diagram.spotAt(inDiagram(*m_mouse)) : std::nullopt;
    const bool isHovered = spot.has_value();
    if (!spot && m_cursor)
        spot = m_diagram.spotOf(m_cursor->tensor, m_cursor->index);
    if (std::exchange(m_spot, spot) == spot && !evenIfSame)
        return;
    m_diagram.pointAt(spot);
    // A cursor that the user has scrolled away from is left there.
    if (spot && (isHovered || !m_mouse))
        m_feed->reveal(m_diagram, *spot);
    setAccessibleDescription(spot ? DiagramText::arithmetic(m_diagram, *spot) : QString());
    replotSoon();
    emit spotChanged();
}

bool DiagramView::event(QEvent* event) {
    if (event->type() == QEvent::Leave) {
        m_mouse.reset();
        point();
    }
    if (event->type() == QEvent::ShortcutOverride && m_cursor &&
        static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape)
        event->accept();
    return Plot::event(event);
}

void DiagramView::resizeEvent(QResizeEvent* event) {
    Plot::resizeEvent(event);
    refit();
}

void DiagramView::dragStrip(double x) {
    if (!m_draggedCard || *m_draggedCard >= m_diagram.cards.size())
        return;
    const Diagram::Card& card = m_diagram.cards[*m_draggedCard];
    const double share = std::clamp((x - card.stripRect.left()) / std::max(card.stripRect.width(), 1.0), 0.0, 1.0);
    m_feed->centreStrip(card, static_cast<std::int64_t>(share * static_cast<double>(card.elements())));
}

void DiagramView::mouseMoveEvent(QMouseEvent* event) {
    m_mouse = event->position();
    dragStrip(event->position().x());
    const QPointF at = inDiagram(event->position());
    const auto acts = [&](const Diagram::Card& card) { return card.bar.contains(at) || card.more.contains(at); };
    setCursor(std::ranges::any_of(m_diagram.cards, acts) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    point();
}

void DiagramView::mousePressEvent(QMouseEvent* event) {
    const QPointF at = inDiagram(event->position());
    const std::optional<Diagram::Spot> clicked = m_diagram.spotAt(at);
    std::optional<QString> tensor;
    for (std::size_t number = 0; const Diagram::Card& card : m_diagram.cards) {
        if (card.more.contains(at))
            return m_feed->showNextViews(card.buffer);
        if (card.bar.contains(at))
            m_draggedCard = number;
        for (const Diagram::Grid& grid : card.grids)
            if (grid.box.contains(at) && !grid.view.isTrial)
                tensor = grid.name;
        ++number;
    }
    const Diagram::Grid* grid = clicked ? m_diagram.gridOf(*clicked) : nullptr;
    if (clicked && grid)
        putCursor(grid->name, clicked->index);
    else
        putCursor({}, std::nullopt);
    dragStrip(at.x());
    if (tensor)
        emit picked(*tensor, event->modifiers().testFlag(Qt::ShiftModifier));
}

void DiagramView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const auto clicked = m_diagram.spotAt(inDiagram(event->position())))
        emit editRequested(*clicked, {});
    else
        mousePressEvent(event);
}

/// With Ctrl, or when there is nothing else to scroll, the wheel moves what a grid or a strip shows.
void DiagramView::wheelEvent(QWheelEvent* event) {
    const auto under = m_diagram.spotAt(inDiagram(event->position()));
    const QPoint turn = event->angleDelta();
    const bool across = event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y());
    const bool hard = event->modifiers().testFlag(Qt::ControlModifier);
    if (!under || (!across && !hard && m_scrollBar->maximum() > 0))
        return void(QCoreApplication::sendEvent(m_scrollBar, event));
    m_wheelRest -= turn.x() + turn.y();
    const int steps = m_wheelRest / 120;
    m_wheelRest %= 120;
    if (const Diagram::Grid* grid = m_diagram.gridOf(*under))
        m_feed->scroll(grid->name,
                       across || grid->window.lengths()[Direction::Rows] == 1 ? Direction::Columns : Direction::Rows,
                       steps);
    else if (const Diagram::Card& card = m_diagram.cards[under->card]; steps != 0)
        m_feed->centreStrip(card, card.strip[card.strip.size() / 2].index[0] + 4 * steps);
}

void DiagramView::moveCursor(Direction direction, std::int64_t steps) {
    const Diagram::Grid* grid = m_spot ? m_diagram.gridOf(*m_spot) : nullptr;
    if (!m_spot || !grid)
        return moveToGrid(0);
    CellWindow::Place place = grid->window.placeOf(m_spot->index);
    place[direction] = std::clamp<std::int64_t>(place[direction] + steps, 0, grid->window.lengths()[direction] - 1);
    m_mouse.reset();
    putCursor(grid->name, grid->window.indexOf(place));
}

/// From the tensor that has the cursor, or else from the one that is selected.
void DiagramView::moveToGrid(int step) {
    std::vector<const Diagram::Grid*> grids;
    for (const Diagram::Card& card : m_diagram.cards)
        for (const Diagram::Grid& grid : card.grids)
            if (!grid.cells.empty())
                grids.push_back(&grid);
    if (grids.empty())
        return;
    const auto present =
        std::ranges::find(grids, m_cursor ? m_cursor->tensor : m_diagram.written, &Diagram::Grid::name);
    const Diagram::Grid& next = *grids[(present - grids.begin() + step + std::ssize(grids)) % std::ssize(grids)];
    m_mouse.reset();
    scrollTo(next.box);
    putCursor(next.name, next.cells.front().index);
    if (!next.view.isTrial)
        emit picked(QString(next.name), false);
}

void DiagramView::keyPressEvent(QKeyEvent* event) {
    const std::int64_t steps = event->modifiers().testFlag(Qt::ShiftModifier) ? 100 : 1;
    const bool hard = event->modifiers().testFlag(Qt::ControlModifier);
    switch (event->key()) {
    case Qt::Key_Left: return hard ? moveToGrid(-1) : moveCursor(Direction::Columns, -steps);
    case Qt::Key_Right: return hard ? moveToGrid(1) : moveCursor(Direction::Columns, steps);
    case Qt::Key_Up: return moveCursor(Direction::Rows, -steps);
    case Qt::Key_Down: return moveCursor(Direction::Rows, steps);
    case Qt::Key_PageUp: return moveCursor(Direction::Planes, -steps);
    case Qt::Key_PageDown: return moveCursor(Direction::Planes, steps);
    case Qt::Key_Escape: return putCursor({}, std::nullopt);
    default: break;
    }
    const QString typed = event->text();
    const bool startsNumber = typed.size() == 1 && !hard && (typed[0].isDigit() || typed == "-" || typed == ".");
    if (m_spot && (startsNumber || QList{Qt::Key_Return, Qt::Key_Enter, Qt::Key_F2}.contains(event->key())))
        emit editRequested(*m_spot, startsNumber ? typed : QString());
    else
        event->ignore();
}

} // namespace loupe
