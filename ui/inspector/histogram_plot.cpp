#include "ui/inspector/histogram_plot.h"

#include "engine/queries/statistics.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/plots/ticks.h"

#include <cmath>

namespace loupe {
namespace {

constexpr int bins = 72;
constexpr double baseline = 0.4; // Of the logarithm, so that a count of one has a bar.

} // namespace

HistogramPlot::HistogramPlot(Focus& focus) : m_focus(&focus), m_graph(addGraph()) {
    setObjectName("histogram");
    describe(
        this, tr("Histogram"),
        wording::toolTip(tr("Drag a handle to set the contrast, or use the arrow keys, with Shift for the upper one. "
                            "The wheel zooms; a double click undoes both.")));
    setFixedHeight(140);
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMinimumMargins({});
    axisRect()->setMargins({42, 12, 14, 24});
    xAxis->grid()->setVisible(false);
    xAxis->setRange(-0.03, 1.01);
    m_graph->setLineStyle(QCPGraph::lsStepLeft);
    m_graph->setPen(Qt::NoPen);
    m_graph->setAntialiasedFill(false);
    addPainter([this](QPainter& painter) { paintHandles(painter); });

    for (const auto change : {&Focus::tensorChanged, &Focus::partChanged, &Focus::statisticsChanged})
        connect(&focus, change, this, &HistogramPlot::restart);
    connect(&focus, &Focus::shownRangeChanged, this, &HistogramPlot::replotSoon);
    connect(&theme(), &Theme::changed, this, &HistogramPlot::plot);
}

ValueRange HistogramPlot::wholeRange() const {
    const Statistics* found = m_focus->statistics();
    return found && found->finite > 0 ? ValueRange{toDouble(found->min), toDouble(found->max)} : ValueRange{};
}

void HistogramPlot::restart() {
    m_zoomed.reset();
    m_histogram = {};
    m_axis = {};
    m_held = nullptr;
    plot();
    count();
}

void HistogramPlot::count() {
    m_counting = {};
    m_stale = !isVisible();
    const Statistics* found = m_focus->statistics();
    if (m_stale || !found || found->finite == 0)
        return;
    const ValueRange range = m_zoomed.value_or(wholeRange());
    const auto done = [this](Histogram histogram) {
        m_histogram = std::move(histogram);
        m_axis = {m_histogram.low, m_histogram.high};
        plot();
    };
    m_counting =
        m_focus->session().ask(HistogramQuery{m_focus->tensorId(), m_focus->part(), range.low, range.high, bins},
                               {done, m_focus->problemHandler()});
}

void HistogramPlot::showEvent(QShowEvent* /*event*/) {
    if (m_stale)
        count();
}

double HistogramPlot::pixelOf(double value) const {
    return xAxis->coordToPixel(m_axis.shareOf(value));
}

double HistogramPlot::handlePixel(double value) const {
    return pixelOf(std::clamp(value, m_axis.low, m_axis.high));
}

double HistogramPlot::valueAt(double pixel) const {
    return std::lerp(m_axis.low, m_axis.high, std::clamp(xAxis->pixelToCoord(pixel), 0.0, 1.0));
}

void HistogramPlot::plot() {
    const std::vector<std::int64_t>& counts = m_histogram.counts;
    const bool constant = m_histogram.high <= m_histogram.low;
    QVector<QCPGraphData> steps;
    double tallest = 1;
    for (std::size_t edge = 0; !counts.empty() && edge <= counts.size(); ++edge) {
        const auto count = static_cast<double>(edge < counts.size() ? counts[edge] : 0);
        const double share = static_cast<double>(edge) / static_cast<double>(counts.size());
        steps.append(
            {constant ? 0.47 + 0.06 * share : m_axis.shareOf(std::lerp(m_histogram.low, m_histogram.high, share)),
             count > 0 ? baseline + std::log10(count) : 0});
        tallest = std::max(tallest, steps.back().value);
    }
    m_graph->data()->set(steps, true);
    m_graph->setBrush(theme().dark ? theme().accent.darker(115) : theme().accent.lighter(130));

    auto across = QSharedPointer<QCPAxisTickerText>::create();
    auto up = QSharedPointer<QCPAxisTickerText>::create();
    if (!counts.empty()) {
        std::vector<Tick> ticks = roundTicks(m_axis.low, m_axis.high, 4);
        if (m_focus->info()->hasWholeNumbers())
            std::erase_if(ticks, [](const Tick& tick) { return tick.value != std::round(tick.value); });
        const bool crowded = ticks.size() > 3 && std::ranges::any_of(ticks, [&](const Tick& tick) {
                                 return fontMetrics().horizontalAdvance(tick.label) * std::ssize(ticks) > width() - 70;
                             });
        for (std::size_t number = 0; number < ticks.size(); number += crowded ? 2 : 1)
            across->addTick(m_axis.shareOf(ticks[number].value), ticks[number].label);
        for (int decade = 0; baseline + decade <= tallest; decade += tallest > 7 ? 3 : tallest > 4.5 ? 2 : 1)
            up->addTick(baseline + decade, wording::roughCount(std::pow(10.0, decade)));
    }
    xAxis->setTicker(across);
    yAxis->setTicker(up);
    yAxis->setRange(0, tallest * 1.04);
    replotSoon();
}

void HistogramPlot::paintHandles(QPainter& painter) const {
    const std::optional<ValueRange> range = m_focus->shownRange();
    if (!range || m_histogram.counts.empty() || m_axis.high <= m_axis.low)
        return;
    const QRectF room = axisRect()->rect();
    QColor veil = theme().base;
    veil.setAlpha(150);
    painter.fillRect(QRectF(room.topLeft(), QPointF(handlePixel(range->low), room.bottom())), veil);
    painter.fillRect(QRectF(QPointF(handlePixel(range->high), room.top()), room.bottomRight()), veil);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().text);
    painter.setBrush(theme().base);
    for (const double value : {range->low, range->high}) {
        const double x = std::round(handlePixel(value)) + 0.5;
        painter.drawLine(QLineF(x, room.top(), x, room.bottom()));
        painter.drawRoundedRect(QRectF(x - 3.5, room.top() - 8, 7, 14), 3, 3);
    }
}

void HistogramPlot::moveHandle(End end, double pixel) {
    std::optional<ValueRange> range = m_focus->contrastRange() ? m_focus->contrastRange() : m_focus->shownRange();
    if (!range || m_histogram.counts.empty())
        return;
    (*range).*end = valueAt(pixel);
    if (range->low < range->high)
        m_focus->setManualRange(*range);
}

void HistogramPlot::zoomAt(double pixel, double factor) {
    const double held = valueAt(pixel);
    const ValueRange whole = wholeRange();
    const ValueRange next{std::max(whole.low, std::lerp(held, m_axis.low, 1 / factor)),
                          std::min(whole.high, std::lerp(held, m_axis.high, 1 / factor))};
    if (m_histogram.counts.empty() || next.high <= next.low)
        return;
    m_zoomed = m_axis = next;
    plot(); // The old bars, stretched, until the new ones are counted.
    count();
}

void HistogramPlot::wheelEvent(QWheelEvent* event) {
    zoomAt(event->position().x(), std::pow(1.5, event->angleDelta().y() / 120.0));
}

void HistogramPlot::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<ValueRange> range = m_focus->shownRange(); range && event->button() == Qt::LeftButton)
        m_held = 2 * event->position().x() < handlePixel(range->low) + handlePixel(range->high) ? &ValueRange::low
                                                                                                : &ValueRange::high;
}

void HistogramPlot::mouseMoveEvent(QMouseEvent* event) {
    setCursor(m_focus->shownRange() ? Qt::SizeHorCursor : Qt::ArrowCursor);
    if (m_held)
        moveHandle(m_held, event->position().x());
}

void HistogramPlot::mouseReleaseEvent(QMouseEvent* /*event*/) {
    m_held = nullptr;
}

void HistogramPlot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    m_focus->setContrast(Contrast::Auto);
    if (std::exchange(m_zoomed, std::nullopt))
        count();
}

void HistogramPlot::keyPressEvent(QKeyEvent* event) {
    const End end = event->modifiers().testFlag(Qt::ShiftModifier) ? &ValueRange::high : &ValueRange::low;
    const auto nudge = [&](double pixels) {
        if (const std::optional<ValueRange> range = m_focus->shownRange())
            moveHandle(end, handlePixel((*range).*end) + pixels);
    };
    switch (event->key()) {
    case Qt::Key_Left: return nudge(-4);
    case Qt::Key_Right: return nudge(4);
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomAt(axisRect()->center().x(), 2);
    case Qt::Key_Minus: return zoomAt(axisRect()->center().x(), 0.5);
    default: Plot::keyPressEvent(event);
    }
}

} // namespace loupe
