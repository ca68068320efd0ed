#include "ui/history/timeline_plot.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

namespace loupe {
namespace {

QBrush heldBrush() {
    return theme().disabled;
}

QBrush sharedBrush() {
    QColor pale = theme().accent;
    pale.setAlphaF(0.3F);
    return pale;
}

} // namespace

TimelinePlot::TimelinePlot(ConsoleState& console) : m_console(&console) {
    setObjectName("timeline");
    setMinimumSize(120, 40);
    describe(this, tr("Memory timeline"),
             tr("The memory of the tensors after each step. Shared is what their views would add as copies. Click to "
                "go to a step."));
    for (QCPAxis* axis : axisRect()->axes())
        axis->setVisible(false);
    addPainter([this](QPainter& painter) {
        paintBars(painter);
        paintLegend(painter);
    });
    connect(&console, &ConsoleState::historyChanged, this, [this] {
        if (isVisible())
            replotSoon();
        emit stepOnShowChanged();
    });
}

std::optional<std::size_t> TimelinePlot::stepOnShow() const {
    if (m_hovered && *m_hovered < m_console->steps().size())
        return m_hovered;
    return m_console->position() > 0 ? std::optional(m_console->position() - 1) : std::nullopt;
}

QRectF TimelinePlot::chart() const {
    return QRectF(rect()).adjusted(8, 3, -8, -2 * QFontMetricsF(QApplication::font()).height() - 5);
}

QRectF TimelinePlot::columnOf(std::size_t step) const {
    const QRectF all = chart();
    const double width = all.width() / std::max(static_cast<double>(m_console->steps().size()), 10.0);
    return {all.left() + static_cast<double>(step) * width, all.top(), width, all.height()};
}

void TimelinePlot::paintBars(QPainter& painter) const {
    const ConsoleState::Steps& steps = m_console->steps();
    MemoryUse most;
    for (const auto& step : steps) {
        const MemoryUse use = step->memory.value_or(MemoryUse());
        most = {std::max(most.held, use.held), std::max(most.shared, use.held + use.shared), 0,
                std::max(most.freed, use.freed)};
    }
    // One broadcast can stand for terabytes, which would flatten all the rest.
    const auto top = static_cast<double>(std::max<std::int64_t>(std::min(most.shared, 3 * most.held), 1));
    const double scale = chart().height() / (top + static_cast<double>(most.freed));
    const double base = std::round(chart().top() + top * scale);

    if (const auto step = stepOnShow())
        painter.fillRect(columnOf(*step), theme().hover);
    painter.fillRect(QRectF(chart().left(), base, chart().width(), 1), theme().border);
    // Where steps share a pixel, the one that holds most is drawn.
    const auto perBar = static_cast<std::size_t>(std::ceil(1 / std::max(columnOf(0).width(), 1e-9)));
    for (std::size_t first = 0; first < steps.size(); first += perBar) {
        const auto useOf = [](const auto& step) { return step->memory.value_or(MemoryUse()); };
        const MemoryUse use =
            useOf(std::ranges::max(std::span(steps).subspan(first, std::min(perBar, steps.size() - first)), {},
                                   [&](const auto& step) { return useOf(step).held; }));
        const QRectF column = columnOf(first) | columnOf(std::min(first + perBar, steps.size()) - 1);
        const double gap = column.width() > 4 ? column.width() * 0.15 : 0;
        const auto bar = [&](std::int64_t from, std::int64_t bytes, const QBrush& brush) {
            const double low = base - static_cast<double>(from) * scale;
            const double high = std::max(low - std::max(static_cast<double>(bytes) * scale, 1.0), chart().top());
            if (bytes > 0)
                painter.fillRect(QRectF(column.left() + gap, high, std::max(column.width() - 2 * gap, 1.0), low - high),
                                 brush);
        };
        painter.setOpacity(first < m_console->position() ? 1 : 0.35);
        painter.fillRect(QRectF(column.left() + gap, base - 1, column.width() - 2 * gap, 2), theme().disabled);
        bar(0, use.held - use.allocated, heldBrush());
        bar(use.held - use.allocated, use.allocated, theme().sound);
        bar(use.held, use.shared, sharedBrush());
        bar(-use.freed, use.freed, theme().fault);
    }
    painter.setOpacity(1);
    painter.fillRect(QRectF(columnOf(m_console->position()).left() - 1, chart().top(), 2, chart().height()),
                     theme().accent);
}

void TimelinePlot::paintLegend(QPainter& painter) const {
    const auto step = stepOnShow();
    const std::optional<MemoryUse> known = step ? m_console->steps()[*step]->memory : MemoryUse();
    const MemoryUse use = known.value_or(MemoryUse());
    const std::initializer_list<std::tuple<QString, std::int64_t, QBrush>> entries = {
        {tr("%1 held"), use.held, heldBrush()},
        {tr("%1 allocated"), use.allocated, theme().sound},
        {tr("%1 shared"), use.shared, sharedBrush()},
        {tr("%1 freed"), use.freed, theme().fault}};
    QFont font = QApplication::font();
    const double line = QFontMetricsF(font).height();
    font.setPointSizeF(font.pointSizeF() * 0.9);
    painter.setFont(font);
    for (int place = 0; const auto& [text, bytes, brush] : entries) {
        const QRectF cell(chart().left() + (place % 2) * chart().width() / 2,
                          chart().bottom() + 3 + (place < 2 ? 0 : line), chart().width() / 2, line);
        painter.fillRect(QRectF(cell.left(), cell.top() + 0.2 * line, 0.6 * line, 0.6 * line), brush);
        painter.setPen(bytes > 0 ? theme().text : theme().faint);
        painter.drawText(cell.adjusted(0.9 * line, 0, 0, 0), Qt::AlignVCenter,
                         text.arg(known ? wording::bytes(bytes) : "?"));
        ++place;
    }
}

void TimelinePlot::hover(std::optional<std::size_t> step) {
    if (std::exchange(m_hovered, step) == step)
        return;
    replotSoon();
    emit stepOnShowChanged();
}

void TimelinePlot::mouseMoveEvent(QMouseEvent* event) {
    const double place = (event->position().x() - chart().left()) / columnOf(0).width();
    const bool isOnBar = chart().contains(event->position()) && place < static_cast<double>(m_console->steps().size());
    hover(isOnBar ? std::optional(static_cast<std::size_t>(place)) : std::nullopt);
    setCursor(isOnBar ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void TimelinePlot::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
    if (m_hovered)
        m_console->perform(command::Travel{static_cast<std::int64_t>(*m_hovered) + 1, true});
}

void TimelinePlot::keyPressEvent(QKeyEvent* event) {
    hover(std::nullopt);
    switch (event->key()) {
    case Qt::Key_Left: return void(m_console->perform(command::Travel{-1}));
    case Qt::Key_Right: return void(m_console->perform(command::Travel{1}));
    case Qt::Key_Home: return void(m_console->perform(command::Travel{0, true}));
    case Qt::Key_End: return void(m_console->perform(command::Travel{std::ssize(m_console->steps()), true}));
    default: event->ignore();
    }
}

} // namespace loupe
