#include "ui/anatomy/series_plot.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/plots/ticks.h"

#include <cmath>

namespace loupe {

SeriesPlot::SeriesPlot(const char* name, const QString& title) : m_title(title), m_graph(addGraph()) {
    setObjectName(name);
    setAccessibleName(title);
    setFocusPolicy(Qt::NoFocus);
    setMinimumSize(110, 130);
    axisRect()->setAutoMargins(QCP::msLeft);
    axisRect()->setMargins({0, 24, 8, 24});
    xAxis->grid()->setVisible(false);
    useIndexTicks(xAxis);
    xAxis->ticker()->setTickCount(3);
    addPainter([this](QPainter& painter) {
        painter.setPen(theme().text);
        painter.setFont(yAxis->tickLabelFont());
        const QRect line(axisRect()->left(), 0, width() - axisRect()->left(), 22);
        painter.drawText(line, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(m_title, Qt::ElideRight, line.width()));
    });
    connect(&theme(), &Theme::changed, this, &SeriesPlot::plot);
}

void SeriesPlot::present(std::vector<double> values, const QString& title) {
    m_values = std::move(values);
    m_title = title.isEmpty() ? accessibleName() : title;
    plot();
}

/// A long series is drawn by the lowest and the highest of each stretch, so that no spike or dip is lost.
void SeriesPlot::plot() {
    constexpr std::size_t stretches = 500;
    const std::size_t step = m_values.size() / stretches + 1;
    QVector<QCPGraphData> points;
    double highest = 0;
    for (std::size_t first = 0; first < m_values.size(); first += step) {
        const auto [low, high] =
            std::ranges::minmax(std::span(m_values).subspan(first, std::min(step, m_values.size() - first)));
        for (const double value : {low, high}) {
            points.append({static_cast<double>(first), std::isfinite(value) ? value : qQNaN()});
            highest = std::isfinite(value) ? std::max(highest, value) : highest;
        }
    }
    const bool areFew = m_values.size() <= 48;
    m_graph->data()->set(points, true);
    m_graph->setLineStyle(areFew ? QCPGraph::lsImpulse : QCPGraph::lsLine);
    m_graph->setPen(
        QPen(theme().accent, areFew ? std::clamp(100.0 / static_cast<double>(m_values.size() + 1), 2.0, 8.0) : 1));
    xAxis->setRange(-0.6, static_cast<double>(m_values.size()) - 0.4);
    xAxis->setTickLabels(!m_values.empty());
    yAxis->setRange(0, highest > 0 ? 1.05 * highest : 1);
    auto up = QSharedPointer<QCPAxisTickerText>::create();
    for (const Tick& tick : m_values.empty() ? std::vector<Tick>() : roundTicks(0, yAxis->range().upper, 3))
        up->addTick(tick.value, tick.label);
    yAxis->setTicker(up);
    replotSoon();
}

/// Of the places within a few pixels, the one whose figure is nearest.
std::optional<std::int64_t> SeriesPlot::placeNear(QPointF pixel) const {
    if (m_values.empty())
        return std::nullopt;
    const auto at = [&](double x) {
        return m_values.begin() +
               std::clamp<std::int64_t>(std::llround(xAxis->pixelToCoord(x)), 0, std::ssize(m_values) - 1);
    };
    return std::ranges::min_element(
               at(pixel.x() - 3), at(pixel.x() + 3) + 1, {},
               [wanted = yAxis->pixelToCoord(pixel.y())](double value) { return std::abs(value - wanted); }) -
           m_values.begin();
}

void SeriesPlot::mouseMoveEvent(QMouseEvent* event) {
    if (const std::optional<std::int64_t> place = placeNear(event->position()))
        emit pointed(QString("%1 [%2] = %3").arg(m_title).arg(*place).arg(wording::rounded(m_values[*place], 5)));
}

void SeriesPlot::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<std::int64_t> place = placeNear(event->position()))
        emit picked(*place);
}

void SeriesPlot::leaveEvent(QEvent* /*event*/) {
    emit pointed({});
}

} // namespace loupe
