#include "ui/run/curve_plot.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/state/contrast.h"
#include "ui/tensor/colour/marks.h"

#include <cmath>

namespace loupe {
namespace {

using training::Series;

/// The step of column c is at c + 1, the right edge of its cell, which so stands for the steps that led to it.
double placeOfStep(const Series& series, std::int64_t step) {
    const auto next = std::ranges::lower_bound(series.columns, step, {}, &Series::Column::step);
    if (next == series.columns.end())
        return static_cast<double>(series.columns.size());
    const std::int64_t from = next == series.columns.begin() ? std::min<std::int64_t>(0, step) : std::prev(next)->step;
    const double share =
        next->step > from ? static_cast<double>(step - from) / static_cast<double>(next->step - from) : 1;
    return static_cast<double>(next - series.columns.begin()) + share;
}

} // namespace

CurvePlot::CurvePlot(const char* name, const QString& title, Figure figure) : m_figure(figure), m_graph(addGraph()) {
    setObjectName(name);
    setAccessibleName(title);
    setFocusPolicy(Qt::NoFocus);
    setFixedHeight(4 * fontMetrics().height() + 6);
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMinimumMargins({});
    xAxis->setTicks(false);
    xAxis->grid()->setVisible(false);
    addPainter([this](QPainter& painter) { paint(painter); });
    connect(&theme(), &Theme::changed, this, &CurvePlot::plot);
    hide();
}

void CurvePlot::present(std::shared_ptr<const Series> series) {
    m_series = std::move(series);
    plot();
}

/// On a logarithmic scale if it spans decades, as it does once it blows up.
void CurvePlot::plot() {
    QVector<QCPGraphData> points;
    std::optional<ValueRange> range;
    m_firstLost.reset();
    for (const training::Progress& entry : m_series ? m_series->log : std::span<const training::Progress>()) {
        const std::optional<double> value = entry.*m_figure;
        if (!value || m_series->columns.empty())
            continue;
        const double place = placeOfStep(*m_series, entry.step.value_or(0));
        points.append({place, std::isfinite(*value) ? *value : qQNaN()});
        if (std::isfinite(*value))
            range = range ? ValueRange{std::min(range->low, *value), std::max(range->high, *value)}
                          : ValueRange{*value, *value};
        else if (!m_firstLost)
            m_firstLost = place;
    }
    setVisible(!points.isEmpty());
    const ValueRange all = range.value_or(ValueRange{0, 1});
    const bool isLogarithmic = all.low > 0 && all.high > 30 * all.low;
    const auto shareOf = [&](double value) {
        return isLogarithmic ? ValueRange{std::log(all.low), std::log(all.high)}.shareOf(std::log(value))
                             : all.shareOf(value);
    };
    for (QCPGraphData& point : points)
        point.value = std::isnan(point.value) ? point.value : shareOf(point.value);
    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const double value : {all.low, all.high})
        ticker->addTick(shareOf(value), range ? wording::rounded(value, 3) : QString());
    if (const double middle = std::sqrt(all.low) * std::sqrt(all.high); isLogarithmic)
        ticker->addTick(0.5, wording::rounded(middle, 2));
    yAxis->setTicker(ticker);
    yAxis->setRange(-0.06, 1.06);
    xAxis->setRange(0, m_series ? static_cast<double>(m_series->columns.size()) : 1);
    m_graph->data()->set(points);
    m_graph->setPen(QPen(theme().accent, points.size() > 400 ? 1 : 1.5));
    m_graph->setScatterStyle(
        QCPScatterStyle(points.size() <= 40 ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssNone, 4));
    replotSoon();
}

void CurvePlot::setColumn(std::size_t column) {
    m_column = column;
    replotSoon();
}

void CurvePlot::alignWith(const QRect& strip) {
    m_strip = strip;
    axisRect()->setMargins({strip.left(), 7, std::max(width() - strip.right() - 1, 0), 7});
    replotSoon();
}

void CurvePlot::resizeEvent(QResizeEvent* event) {
    Plot::resizeEvent(event);
    alignWith(m_strip);
}

void CurvePlot::paint(QPainter& painter) const {
    if (!m_series || m_column >= m_series->columns.size())
        return;
    const auto xOf = [this](double place) { return xAxis->coordToPixel(place); };
    const auto column = static_cast<double>(m_column);
    QColor band = theme().accent;
    band.setAlpha(28);
    painter.fillRect(
        QRectF(xOf(column), axisRect()->top(), std::max(xOf(column + 1) - xOf(column), 1.0), axisRect()->height()),
        band);
    if (m_firstLost)
        paintMark(painter, {std::min(xOf(*m_firstLost), axisRect()->right() - 6.0), axisRect()->top() + 6.0},
                  Mark::Nan);
    const std::optional<double> value = m_series->columns[m_column].snapshot->progress.*m_figure;
    painter.setFont(QApplication::font());
    painter.setPen(theme().text);
    painter.drawText(rect().adjusted(14, 0, 0, 0), Qt::AlignVCenter,
                     accessibleName() + (value ? '\n' + wording::rounded(*value, 4) : QString()));
}

void CurvePlot::mousePressEvent(QMouseEvent* event) {
    if (const double place = xAxis->pixelToCoord(event->position().x()); place >= 0 && place < xAxis->range().upper)
        emit picked(static_cast<std::size_t>(place));
}

} // namespace loupe
