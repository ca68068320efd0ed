#include "ui/tensor/heatmap_view.h"

#include "ui/common/theme.h"
#include "ui/tensor/colour/colour_bar.h"

#include <numbers>

namespace loupe {
namespace {

constexpr QMargins margins(74, 48, 104, 14);
constexpr QMargins compactMargins(46, 26, 72, 8);
constexpr double closeUp = 64;
constexpr int keyGap = 16;
constexpr int leastKeyHeight = 180;

} // namespace

HeatmapView::HeatmapView(Focus& focus, Frame frame)
    : PlanePlot(focus, frame == Frame::Compact ? compactMargins : margins, closeUp),
      m_compact(frame == Frame::Compact) {
    setObjectName("heatmap");
    setAccessibleName(tr("Heatmap"));
    xAxis->setVisible(false);
    xAxis2->setVisible(true);
    yAxis->setRangeReversed(true);
    yAxis->grid()->setVisible(false);
    addPainter([this](QPainter& painter) { paint(painter); });
    connect(&focus, &Focus::contrastChanged, this, &HeatmapView::recolour);
    connect(&theme(), &Theme::changed, this, &HeatmapView::recolour);
}

void HeatmapView::setLogarithmic(bool logarithmic) {
    m_logarithmic = logarithmic;
    recolour();
}

void HeatmapView::setPooling(Pooling pooling) {
    m_pooling = pooling;
    recolour();
}

void HeatmapView::planeReplaced() {
    m_levelling = {};
    m_levelled.reset();
    m_levels.reset();
    for (Layer* layer : {&m_base, &m_detail})
        focus().session().discard(std::exchange(*layer, {}).picture);
    focus().setShownRange(std::nullopt);

    const Slicing& slicing = mosaic().slicing();
    const auto title = [](int axis) { return axis == Slicing::none ? QString() : tr("axis %1").arg(axis); };
    const bool grid = !slicing.gridAxes.empty();
    const bool run = slicing.gridAxes.size() == 1;
    yAxis->setLabel(title(grid ? slicing.gridAxes.front() : slicing.rowAxis));
    xAxis2->setLabel(title(grid ? slicing.gridAxes.back() : slicing.columnAxis));
    useIndexTicks(xAxis2);
    useIndexTicks(yAxis, run ? mosaic().gridSize().column : 1);
    yAxis->setVisible(!yAxis->label().isEmpty());
    xAxis2->setVisible(!xAxis2->label().isEmpty());
    if (m_compact)
        for (QCPAxis* axis : {yAxis, xAxis2})
            axis->setLabel({});
}

void HeatmapView::planeChanged() {
    placeAxes();
    recolour();
    replotSoon();
}

/// A grid's ticks count panels; otherwise they count elements.
void HeatmapView::placeAxes() {
    const QRectF visible = planeViewport().visible();
    const Point unit = mosaic().slicing().gridAxes.empty() ? Point{1, 1} : mosaic().panelSize();
    const auto across = static_cast<double>(unit.column);
    const auto down = static_cast<double>(unit.row);
    xAxis2->setRange(visible.left() / across - 0.5, visible.right() / across - 0.5);
    yAxis->setRange(visible.top() / down - 0.5, visible.bottom() / down - 0.5);
    xAxis2->ticker()->setTickCount(std::max(2, planeViewport().frame().width() / 56));
    yAxis->ticker()->setTickCount(std::max(2, planeViewport().frame().height() / 40));
}

std::optional<Look> HeatmapView::look() const {
    if (!m_levels || m_levelling.pending() || !focus().info())
        return std::nullopt;
    const bool image = arrangement().view() == View::Image;
    const bool phase = focus().part() == ComplexPart::Phase;
    ValueRange automatic = m_levels->range;
    if (phase)
        automatic = {-std::numbers::pi, std::numbers::pi};
    else if (image && focus().info()->valueType == DType(Scalar::UInt8) && automatic.high > 1)
        automatic = {0, 255};
    else if (image && m_levels->core.low < 0 && m_levels->core.high > 0)
        automatic = m_levels->core; // The long tails of learned filters would turn them all grey.
    const Palette themed = theme().dark ? Palette::Dark : Palette::Light;
    return Look{.scale = {focus().contrastRange().value_or(automatic),
                          image   ? Palette::Grey
                          : phase ? Palette::Cyclic
                                  : themed,
                          m_logarithmic},
                .pooling = image ? Pooling::Mean : m_pooling,
                .typical = m_levels->typical,
                .marksClipped = !image,
                .background = theme().base.rgb()};
}

void HeatmapView::findLevels() {
    m_levelled = feed().base();
    const auto done = [this](const Levels& levels) {
        m_levels = levels;
        recolour();
    };
    m_levelling = focus().session().compute<Levels>(Priority::Visible,
                                                    [tiles = feed().base()](const Job&) { return levelsOf(*tiles); },
                                                    {done, focus().problemHandler()});
}

void HeatmapView::recolour() {
    if (!feed().base())
        return;
    if (m_levelled.lock() != feed().base())
        findLevels();
    if (const std::optional<Look> wanted = look()) {
        focus().setShownRange(wanted->scale.range());
        colour(m_base, feed().base(), *wanted);
        colour(m_detail, feed().detail(), *wanted);
    }
}

/// One job at a time, each left to finish, so that pictures keep coming while the contrast is dragged.
void HeatmapView::colour(Layer& layer, const Tiles& tiles, const Look& look) {
    if (layer.colouring.pending() || (layer.picture && layer.picture->tiles == tiles && layer.picture->look == look))
        return;
    if (!tiles) {
        // The last slice's detail goes when its base does.
        if (layer.picture && m_base.picture && m_base.picture->tiles == feed().base())
            focus().session().discard(std::exchange(layer.picture, nullptr));
        return;
    }
    const auto done = [this, &layer](Picture picture) {
        focus().session().discard(std::exchange(layer.picture, std::make_shared<Picture>(std::move(picture))));
        recolour();
        replotSoon();
    };
    layer.colouring = focus().session().compute<Picture>(
        Priority::Visible, [tiles, look](const Job& job) { return Picture::of(tiles, look, job); },
        {done, focus().problemHandler()});
}

const Picture* HeatmapView::finest() const {
    const bool baseWillDo = !m_detail.picture || (m_base.picture && feed().isSharp(m_base.picture->tiles));
    return (baseWillDo ? m_base : m_detail).picture.get();
}

bool HeatmapView::isSharp() const {
    const Picture* picture = finest();
    return picture && (picture->tiles == feed().base() || picture->tiles == feed().detail()) &&
           feed().isSharp(picture->tiles) && picture->look == look();
}

void HeatmapView::paintPanelEdges(QPainter& painter) const {
    if (mosaic().slicing().gridAxes.empty())
        return;
    const Viewport& view = planeViewport();
    const Point panel = mosaic().panelSize();
    const double side = std::min(view.cell().width() * static_cast<double>(panel.column),
                                 view.cell().height() * static_cast<double>(panel.row));
    if (side < 7)
        return;
    const int gap = side < 24 ? 1 : side < 60 ? 2 : 4;
    const QRect frame = view.frame();
    const QColor colour = arrangement().view() == View::Image ? theme().base : theme().disabled;
    for (std::int64_t row = view.rows().begin / panel.row + 1; row * panel.row < view.rows().end; ++row)
        painter.fillRect(frame.left(), qRound(view.pixelsOf({row * panel.row, 0}).top() - gap / 2.0), frame.width(),
                         gap, colour);
    for (std::int64_t column = view.columns().begin / panel.column + 1; column * panel.column < view.columns().end;
         ++column)
        painter.fillRect(qRound(view.pixelsOf({0, column * panel.column}).left() - gap / 2.0), frame.top(), gap,
                         frame.height(), colour);
}

void HeatmapView::paintTokens(QPainter& painter) const {
    const Viewport& view = planeViewport();
    if (!focus().vocabulary() || mosaic().slicing().rowAxis != 0 || view.cell().height() < fontMetrics().height())
        return;
    QColor veil = theme().base;
    veil.setAlpha(225);
    painter.setFont(font());
    painter.setPen(theme().text);
    for (std::int64_t row = view.rows().begin; row < view.rows().end; ++row) {
        const QString token = fontMetrics().elidedText(focus().tokenOf(row), Qt::ElideRight, view.frame().width() / 3);
        const QRectF label(view.frame().left(), view.pixelsOf({row, 0}).top(),
                           fontMetrics().horizontalAdvance(token) + 8, fontMetrics().height());
        painter.fillRect(label, veil);
        painter.drawText(label, Qt::AlignCenter, token);
    }
}

void HeatmapView::paint(QPainter& painter) {
    const Viewport& view = planeViewport();
    const QRect frame = view.frame();
    const Picture* picture = finest();
    if (!picture || !m_base.picture) {
        painter.fillRect(frame, theme().stripe);
        paintProgress(painter);
        return;
    }

    if (const QSize pixels = frame.size() * painter.device()->devicePixelRatio(); m_frame.size() != pixels)
        m_frame = QImage(pixels, QImage::Format_RGB32);
    if (!picture->area().rows.contains(view.rows()) || !picture->area().columns.contains(view.columns()))
        m_base.picture->drawInto(m_frame, view.visible());
    picture->drawInto(m_frame, view.visible());
    painter.drawImage(frame, m_frame);

    painter.save();
    painter.setClipRect(frame);
    paintPanelEdges(painter);
    const bool labelled = picture->area().cellSize == Point{1, 1} && CellLabels::haveRoom(view);
    if (labelled)
        m_labels.paint(painter, *picture, view, focus().info()->hasWholeNumbers());
    paintTokens(painter);
    if (const std::optional<Point> cursor = cursorPoint())
        paintCursor(painter, view.pixelsOf(*cursor));
    painter.restore();

    painter.setPen(theme().border);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(frame.adjusted(-1, -1, 0, 0));
    for (const Picture::Spot& spot : picture->spots)
        if (!labelled && view.visible().contains(spot.onPlane))
            paintMark(painter, view.toPixel(spot.onPlane), spot.mark);

    const int gap = m_compact ? keyGap / 2 : keyGap;
    QRect key(frame.right() + gap, 0, (m_compact ? compactMargins : margins).right() - gap,
              std::min(std::max(frame.height(), leastKeyHeight), view.room().height()));
    key.moveTop(frame.top() + (frame.height() - key.height()) / 2);
    painter.setFont(yAxis->tickLabelFont());
    paintColourBar(painter, key, picture->look.scale, picture->marks | m_base.picture->marks);
    paintProgress(painter);
}

} // namespace loupe
