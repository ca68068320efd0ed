#include "ui/tensor/plane_plot.h"

#include "ui/common/theme.h"

#include <cmath>

namespace loupe {
namespace {

using namespace std::chrono_literals;

constexpr double zoomPerNotch = 1.3;
constexpr int patienceMs = 200; // A shorter wait is better left unmentioned than flashed at the user.

Viewport::Proportions proportionsOf(View view) {
    if (view == View::Line)
        return Viewport::Proportions::Filling;
    return view == View::Heatmap ? Viewport::Proportions::Natural : Viewport::Proportions::Faithful;
}

bool sameAxes(const Slicing& a, const Slicing& b) {
    return a.rowAxis == b.rowAxis && a.columnAxis == b.columnAxis && a.gridAxes == b.gridAxes;
}

} // namespace

PlanePlot::PlanePlot(Focus& focus, QMargins margins, double closeUp)
    : m_focus(&focus), m_margins(margins), m_closeUp(closeUp), m_feed(focus) {
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMinimumMargins({});
    setMinimumSize(margins.left() + margins.right() + 80, margins.top() + margins.bottom() + 60);
    m_progressTicker.setInterval(100ms);
    connect(&m_progressTicker, &QTimer::timeout, this, &PlanePlot::replotSoon);
    connect(&m_feed, &TileFeed::arrived, this, [this] {
        if (m_feed.base())
            m_progressTicker.stop();
        planeChanged();
    });
    connect(&focus, &Focus::cursorChanged, this, [this] {
        if (isVisible())
            replotSoon();
    });
}

void PlanePlot::present(const Arrangement& arrangement) {
    const Plane plane{m_focus->tensorId(), arrangement.channels(), m_focus->part()};
    const bool replaced = !m_plane || m_plane->tensor != plane.tensor || arrangement.view() != m_arrangement.view() ||
                          !sameAxes(m_mosaic.slicing(), plane.channels.front());
    if (plane != m_plane)
        m_waited.start();
    m_arrangement = arrangement;
    m_plane = plane;
    m_mosaic = Mosaic(arrangement.shape(), plane.channels.front());
    if (replaced) {
        m_feed.clear();
        m_viewport.reset(m_mosaic.size(), proportionsOf(arrangement.view()));
        planeReplaced();
    }
    refresh();
}

void PlanePlot::withdraw() {
    if (!std::exchange(m_plane, std::nullopt))
        return;
    m_feed.clear();
    m_progressTicker.stop();
    planeReplaced();
}

void PlanePlot::refresh() {
    if (!m_plane || !isVisible())
        return;
    m_viewport.setRoom(rect().marginsRemoved(m_margins));
    const QRect frame = m_viewport.frame();
    axisRect()->setMargins(
        {frame.left(), frame.top(), rect().right() - frame.right(), rect().bottom() - frame.bottom()});
    m_feed.follow(*m_plane, m_viewport, devicePixelRatio());
    if (!m_feed.base() && !m_progressTicker.isActive())
        m_progressTicker.start();
    planeChanged();
}

void PlanePlot::finishMove() {
    refresh();
    emit moved(m_viewport);
}

void PlanePlot::lookAs(const Viewport& other) {
    m_viewport.lookAs(other);
    refresh();
}

void PlanePlot::paintProgress(QPainter& painter) const {
    if (!m_plane || m_feed.base() || m_waited.elapsed() < patienceMs)
        return;
    const QString text = tr("Reading… %1 %").arg(qRound(100 * m_feed.baseProgress()));
    painter.setFont(QApplication::font());
    QRect box = painter.fontMetrics().boundingRect(text).adjusted(-14, -8, 14, 8);
    box.moveCenter(m_viewport.frame().center());
    painter.fillRect(box, theme().base);
    painter.setPen(theme().faint);
    painter.drawText(box, Qt::AlignCenter, text);
}

std::optional<Point> PlanePlot::cursorPoint() const {
    std::optional<Index> cursor = m_focus->cursor();
    if (!m_plane || !cursor)
        return std::nullopt;
    if (const int colour = m_arrangement.colourAxis(); colour != Slicing::none)
        (*cursor)[colour] = 0;
    const Point point = m_mosaic.pointOf(*cursor);
    return m_mosaic.indexAt(point) == cursor ? std::optional(point) : std::nullopt;
}

std::optional<Index> PlanePlot::indexUnder(QPointF pixel) const {
    if (!m_plane || !QRectF(m_viewport.frame()).contains(pixel))
        return std::nullopt;
    const QPointF point = m_viewport.toPlane(pixel);
    return m_mosaic.indexAt({static_cast<std::int64_t>(point.y()), static_cast<std::int64_t>(point.x())});
}

void PlanePlot::reveal(const Index& index) {
    m_viewport.setRoom(rect().marginsRemoved(m_margins));
    m_viewport.closeUpOn(m_mosaic.pointOf(index), m_closeUp);
    finishMove();
}

void PlanePlot::zoomAt(QPointF pixel, double factor) {
    m_viewport.zoomAt(pixel, factor);
    finishMove();
}

void PlanePlot::zoom(double factor) {
    const QRectF frame = m_viewport.frame();
    const std::optional<Point> cursor = cursorPoint();
    const QPointF target = cursor ? m_viewport.pixelsOf(*cursor).center() : frame.center();
    zoomAt(frame.contains(target) ? target : frame.center(), factor);
}

void PlanePlot::fit() {
    m_viewport.fit();
    finishMove();
}

/// A step is one element, or enough of them to be seen to move.
void PlanePlot::stepCursor(Point step) {
    constexpr double leastPixels = 4;
    const auto moved = [](std::int64_t from, std::int64_t steps, double cell, std::int64_t length) {
        const double distance = static_cast<double>(steps) * std::max(1.0, std::floor(leastPixels / cell));
        return static_cast<std::int64_t>(
            std::clamp(static_cast<double>(from) + distance, 0.0, static_cast<double>(length - 1)));
    };
    Point point{m_viewport.rows().begin, m_viewport.columns().begin};
    if (const std::optional<Point> cursor = cursorPoint())
        point = {moved(cursor->row, step.row, m_viewport.cell().height(), m_mosaic.size().row),
                 moved(cursor->column, step.column, m_viewport.cell().width(), m_mosaic.size().column)};
    if (const std::optional<Index> index = m_mosaic.indexAt(point)) {
        m_viewport.scrollTo(point);
        m_focus->setCursor(*index);
        finishMove();
    }
}

void PlanePlot::resizeEvent(QResizeEvent* event) {
    refresh();
    Plot::resizeEvent(event);
}

void PlanePlot::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void PlanePlot::wheelEvent(QWheelEvent* event) {
    zoomAt(event->position(), std::pow(zoomPerNotch, event->angleDelta().y() / 120.0));
    emit hovered(indexUnder(event->position()));
}

void PlanePlot::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton)
        m_grip = event->position();
    else if (const std::optional<Index> index = indexUnder(event->position())) // For the menu that follows.
        m_focus->setCursor(*index);
}

void PlanePlot::mouseMoveEvent(QMouseEvent* event) {
    if (!m_grip) {
        emit hovered(indexUnder(event->position()));
    } else if (const QPointF move = event->position() - *m_grip; m_dragging || move.manhattanLength() > 3) {
        m_dragging = true;
        setCursor(Qt::ClosedHandCursor);
        m_viewport.pan(move);
        m_grip = event->position();
        finishMove();
    }
}

void PlanePlot::mouseReleaseEvent(QMouseEvent* event) {
    const bool clicked = std::exchange(m_grip, std::nullopt) && !std::exchange(m_dragging, false);
    unsetCursor();
    if (const std::optional<Index> index = indexUnder(event->position()); clicked && index)
        m_focus->setCursor(*index);
}

void PlanePlot::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<Index> index = indexUnder(event->position());
    if (index && std::min(m_viewport.cell().width(), m_viewport.cell().height()) < m_closeUp)
        reveal(*index);
    else
        fit();
}

void PlanePlot::leaveEvent(QEvent* /*event*/) {
    emit hovered(std::nullopt);
}

void PlanePlot::keyPressEvent(QKeyEvent* event) {
    const std::int64_t stride = event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1;
    switch (event->key()) {
    case Qt::Key_Left: return stepCursor({0, -stride});
    case Qt::Key_Right: return stepCursor({0, stride});
    case Qt::Key_Up: return stepCursor({-stride, 0});
    case Qt::Key_Down: return stepCursor({stride, 0});
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(2);
    case Qt::Key_Minus: return zoom(0.5);
    case Qt::Key_Home:
    case Qt::Key_0: return fit();
    default: Plot::keyPressEvent(event);
    }
}

bool PlanePlot::event(QEvent* event) {
    if (event->type() == QEvent::NativeGesture) {
        if (const auto* pinch = static_cast<QNativeGestureEvent*>(event);
            pinch->gestureType() == Qt::ZoomNativeGesture) {
            zoomAt(pinch->position(), 1 + pinch->value());
            return true;
        }
    }
    return Plot::event(event);
}

} // namespace loupe
