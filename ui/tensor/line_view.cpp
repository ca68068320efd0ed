#include "ui/tensor/line_view.h"

#include "ui/common/theme.h"
#include "ui/plots/ticks.h"

namespace loupe {
namespace {

constexpr QMargins lineMargins(78, 24, 28, 50);
constexpr double lineCloseUp = 16;
constexpr double markPitch = 16;

} // namespace

LineView::LineView(Focus& focus) : PlanePlot(focus, lineMargins, lineCloseUp), m_graph(addGraph()) {
    setObjectName("line");
    setAccessibleName(tr("Line plot"));
    setPlottingHint(QCP::phFastPolylines);
    useIndexTicks(xAxis);
    yAxis->grid()->setZeroLinePen(Qt::NoPen);
    addPainter([this](QPainter& painter) { paint(painter); });
    connect(&theme(), &Theme::changed, this, &LineView::planeChanged);
}

bool LineView::isSharp() const {
    return feed().isSharp(feed().base()) || feed().isSharp(feed().detail());
}

void LineView::planeReplaced() {
    m_graph->data()->clear();
    m_marks.clear();
    const int axis = mosaic().slicing().columnAxis;
    xAxis->setLabel(axis == Slicing::none ? QString() : tr("axis %1").arg(axis));
}

void LineView::planeChanged() {
    const QRectF visible = planeViewport().visible();
    xAxis->setRange(visible.left() - 0.5, visible.right() - 0.5);
    xAxis->ticker()->setTickCount(std::max(1, planeViewport().frame().width() / 70));
    if (const Tiles& tiles = feed().isSharp(feed().detail()) ? feed().detail() : feed().base())
        plot(tiles->front());
    replotSoon();
}

void LineView::plot(const Tile& tile) {
    const std::int64_t size = tile.area.cellSize.column;
    const Range shown = planeViewport().columns();
    const std::int64_t start = tile.area.columns.begin;
    const Range cells = Range{(shown.begin - start) / size - 1, (shown.end - start) / size + 2}.intersected(
        {0, std::ssize(tile.cells)});

    Cell all;
    for (std::int64_t number = cells.begin; number < cells.end; ++number) {
        all.low = std::min(all.low, tile.cells[number].low);
        all.high = std::max(all.high, tile.cells[number].high);
    }
    const ValueRange range = all.hasValue() ? ValueRange{all.low, all.high} : ValueRange{};

    QVector<QCPGraphData> points;
    m_marks.clear();
    for (std::int64_t number = cells.begin; number < cells.end; ++number) {
        const Cell& cell = tile.cells[number];
        const double place = static_cast<double>(start + number * size) + static_cast<double>(size - 1) / 2;
        points.append({place, cell.hasValue() ? range.shareOf(cell.low) : qQNaN()});
        if (cell.high > cell.low)
            points.append({place, range.shareOf(cell.high)});
        for (unsigned marks = cell.marks; marks != 0; marks &= marks - 1)
            m_marks.emplace_back(place, gravestOf(marks));
    }
    m_graph->data()->set(points, true);

    const double pitch = planeViewport().cell().width();
    m_graph->setPen(QPen(theme().accent, pitch >= 4 ? 1.5 : 0));
    m_graph->setAntialiased(size == 1);
    m_graph->setScatterStyle(pitch >= 7 && size == 1 ? QCPScatterStyle(QCPScatterStyle::ssDisc, 4) : QCPScatterStyle());

    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const Tick& tick : roundTicks(range.low, range.high, std::max(2, planeViewport().frame().height() / 70)))
        ticker->addTick(range.shareOf(tick.value), tick.label);
    yAxis->setTicker(ticker);
    yAxis->setRange(-0.06, 1.06);
}

void LineView::paint(QPainter& painter) {
    const QRect frame = planeViewport().frame();
    std::array<double, allMarks.size()> last{};
    for (const auto& [place, mark] : m_marks) {
        const double x = xAxis->coordToPixel(place);
        double& previous = last[static_cast<std::size_t>(mark)];
        if (x < frame.left() || x > frame.right() || x - previous < markPitch)
            continue;
        previous = x;
        painter.setPen(QPen(QColor(colourOf(mark)), 1, Qt::DashLine));
        painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()));
        paintMark(painter, {x, static_cast<double>(mark == Mark::NegativeInfinity ? frame.bottom() - 10 : frame.top())},
                  mark);
    }
    if (const std::optional<Point> cursor = cursorPoint();
        cursor && planeViewport().columns().contains(cursor->column)) {
        const double x = xAxis->coordToPixel(static_cast<double>(cursor->column));
        painter.setPen(theme().faint);
        painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()));
    }
    paintProgress(painter);
}

} // namespace loupe
