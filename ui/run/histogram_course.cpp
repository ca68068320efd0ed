#include "ui/run/histogram_course.h"

#include "engine/session/session.h"
#include "ui/common/ink.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/run/run_strip.h"
#include "ui/state/contrast.h"

#include <numeric>

namespace loupe {
namespace {

/// How many values lie in each stretch between two of the ascending edges.
std::vector<double> countsBetween(const Histogram& histogram, std::span<const double> edges) {
    std::vector<double> below(histogram.counts.size() + 1);
    std::partial_sum(histogram.counts.begin(), histogram.counts.end(), below.begin() + 1);
    const auto countBelow = [&](double value) {
        if (value <= histogram.low || value >= histogram.high)
            return value <= histogram.low ? 0 : below.back();
        const double bin =
            ValueRange{histogram.low, histogram.high}.shareOf(value) * static_cast<double>(histogram.counts.size());
        const std::size_t whole = std::min(static_cast<std::size_t>(bin), histogram.counts.size() - 1);
        return std::lerp(below[whole], below[whole + 1], bin - static_cast<double>(whole));
    };
    std::vector<double> counts(edges.size() - 1);
    for (std::size_t stretch = 0; stretch < counts.size(); ++stretch)
        counts[stretch] = countBelow(edges[stretch + 1]) - countBelow(edges[stretch]);
    return counts;
}

} // namespace

HistogramCourse::HistogramCourse(Session& session) : m_session(&session) {
    setObjectName("histogramCourse");
    setAccessibleName(tr("Histograms over time"));
    setFocusPolicy(Qt::NoFocus);
    setMinimumSize(200, 130);
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMargins({62, 24, 22, 24});
    for (const QCPAxis* axis : {xAxis, yAxis})
        axis->grid()->setVisible(false);
    addPainter([this](QPainter& painter) { paint(painter); });
}

void HistogramCourse::present(std::shared_ptr<const training::Series> series, std::size_t row, std::size_t column) {
    m_series = std::move(series);
    m_row = row;
    m_column = column;
    if (const std::string name = m_series ? m_series->folder + m_series->rows[row].name : "";
        std::exchange(m_name, name) != name) {
        m_histograms.clear();
        m_reading = {};
    }
    if (m_series)
        placeAxes();
    if (m_series && !m_reading.pending())
        readNext();
    replotSoon();
}

const Histogram* HistogramCourse::histogramAt(std::size_t column) const {
    const auto found = m_histograms.find(m_series->columns[column].snapshot->identity);
    return found != m_histograms.end() ? &found->second : nullptr;
}

std::size_t HistogramCourse::stepsRead() const {
    return std::ranges::count_if(m_histograms, [](const auto& each) { return !each.second.counts.empty(); });
}

void HistogramCourse::readNext() {
    std::optional<std::size_t> nearest;
    const auto distance = [this](std::size_t column) {
        return std::max(column, m_column) - std::min(column, m_column);
    };
    for (std::size_t column = 0; column < m_series->columns.size(); ++column)
        if (const training::Figures* figures = m_series->figuresAt(m_row, column);
            figures && figures->finite > 0 && !m_series->columns[column].isDeleted && !histogramAt(column) &&
            (!nearest || distance(column) < distance(*nearest)))
            nearest = column;
    if (!nearest)
        return;
    const training::Figures& figures = *m_series->figuresAt(m_row, *nearest);
    const auto bins = static_cast<int>(std::clamp(2 * std::sqrt(static_cast<double>(figures.finite)), 8.0, 512.0));
    const auto done = [this, identity = m_series->columns[*nearest].snapshot->identity](Histogram histogram) {
        m_histograms[identity] = std::move(histogram);
        readNext();
        replotSoon();
    };
    m_reading =
        m_session->ask(StepHistogramQuery{SavedTensor::at(*m_series, m_row, *nearest), figures.low, figures.high, bins},
                       {done, [done](const Error&) { done({}); }});
}

void HistogramCourse::placeAxes() {
    std::optional<ValueRange> all;
    double narrowest = 0;
    const std::size_t columns = m_series->columns.size();
    for (std::size_t column = 0; column < columns; ++column) {
        if (const training::Figures* figures = m_series->figuresAt(m_row, column); figures && figures->finite > 0) {
            all = all ? ValueRange{std::min(all->low, figures->low), std::max(all->high, figures->high)}
                      : ValueRange{figures->low, figures->high};
            narrowest =
                narrowest > 0 && (figures->rms == 0 || narrowest < figures->largest()) ? narrowest : figures->largest();
        }
    }
    const ValueRange values = all.value_or(ValueRange());
    m_linearReach = narrowest > 0 ? std::max(narrowest / 2, std::max(-values.low, values.high) * 1e-300) : 1;
    const double slack = std::max((placeOf(values.high) - placeOf(values.low)) * 0.03, 1e-6);
    yAxis->setRange(placeOf(values.low) - slack, placeOf(values.high) + slack);
    auto up = QSharedPointer<QCPAxisTickerText>::create();
    for (const double value : {values.low, values.high})
        up->addTick(placeOf(value), wording::rounded(value, 2));
    for (const double value : {0.0, narrowest, -narrowest})
        if (std::ranges::none_of(up->ticks().keys(),
                                 [&](double taken) { return std::abs(taken - placeOf(value)) < 5 * slack; }))
            up->addTick(placeOf(value), wording::rounded(value, 2));
    yAxis->setTicker(up);
    auto across = QSharedPointer<QCPAxisTickerText>::create();
    for (const std::size_t column : {std::size_t{0}, columns / 2, columns - 1})
        across->addTick(static_cast<double>(column) + 0.5, QString::number(m_series->columns[column].step));
    xAxis->setTicker(across);
    xAxis->setRange(0, static_cast<double>(columns));
}

void HistogramCourse::paint(QPainter& painter) const {
    const QRect room = axisRect()->rect();
    if (!m_series || room.isEmpty())
        return;
    painter.setFont(yAxis->tickLabelFont());
    painter.setPen(theme().text);
    painter.drawText(QRect(14, 0, width(), room.top()), Qt::AlignVCenter, accessibleName());
    std::vector<double> edges(room.height() + 1);
    for (int y = 0; double& edge : edges)
        edge = m_linearReach * std::sinh(yAxis->range().lower + yAxis->range().size() * y++ / room.height());
    std::array<QRgb, 64> shades{};
    for (int shade = 0; QRgb & colour : shades)
        colour = ink::blend(theme().base, theme().accent, shade++ / 63.0).rgb();

    const std::size_t columns = m_series->columns.size();
    QImage picture(static_cast<int>(columns), room.height(), QImage::Format_RGB32);
    picture.fill(theme().base);
    for (std::size_t column = 0; column < columns; ++column) {
        if (const Histogram* histogram = histogramAt(column); histogram && !histogram->counts.empty()) {
            const std::vector<double> counts = countsBetween(*histogram, edges);
            const double most = std::ranges::max(counts);
            for (int y = room.height(); const double count : counts) // A lone value far out must show.
                picture.setPixel(static_cast<int>(column), --y,
                                 shades.at(count > 0 ? std::lround(8 + 55 * std::sqrt(count / most)) : 0));
        }
    }
    painter.drawImage(room, picture);
    painter.setPen(theme().text);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(run_strip::pixelsOf(m_column, columns, room).adjusted(0, 0, -1, -1));
}

void HistogramCourse::mousePressEvent(QMouseEvent* event) {
    if (m_series && axisRect()->rect().contains(event->pos()))
        emit picked(run_strip::columnAt(event->pos().x(), m_series->columns.size(), axisRect()->rect()));
}

} // namespace loupe
