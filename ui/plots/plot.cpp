#include "ui/plots/plot.h"

#include "engine/platform/error.h"
#include "ui/common/theme.h"

#include <QBuffer>
#include <QPdfWriter>

#if LOUPE_WITH_SVG
#include <QSvgGenerator>
#endif

namespace loupe {
namespace {

constexpr int titleHeight = 30;

class PainterLayerable : public QCPLayerable {
public:
    PainterLayerable(QCustomPlot* plot, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, "main"), m_paint(std::move(paint)) {}

protected:
    QRect clipRect() const override { return mParentPlot->viewport(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { m_paint(*painter); }

private:
    std::function<void(QPainter&)> m_paint;
};

class IndexTicker : public QCPAxisTicker {
public:
    explicit IndexTicker(std::int64_t step) : m_step(step) {}

protected:
    double getTickStep(const QCPRange& range) override {
        const double rough = std::max(1.0, range.size() / mTickCount);
        const double decade = std::pow(10.0, std::floor(std::log10(rough)));
        return decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    }

    int getSubTickCount(double /*tickStep*/) override { return 0; }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return QString::number(std::llround(tick) * m_step);
    }

private:
    std::int64_t m_step;
};

} // namespace

Plot::Plot(QWidget* parent) : QCustomPlot(parent) {
    setFocusPolicy(Qt::StrongFocus);
    setAutoAddPlottableToLegend(false);
    layer("overlay")->setMode(QCPLayer::lmLogical); // Unused, and otherwise a second buffer to clear and copy.
    // The base class has queued a replot, and most plots are out of sight at the launch.
    QCoreApplication::removePostedEvents(this, QEvent::MetaCall);
    mReplotQueued = false;
    applyTheme();
    connect(&theme(), &Theme::changed, this, [this] {
        applyTheme();
        replotSoon();
    });
}

/// Panels that come and go resize a plot several times in a row, and the base class would draw it each time.
void Plot::resizeEvent(QResizeEvent* /*event*/) {
    setViewport(rect());
    replot(rpQueuedReplot);
}

void Plot::replotSoon() {
    if (!testAttribute(Qt::WA_PendingResizeEvent)) // Otherwise it is out of sight, and is drawn once it is resized.
        replot(rpQueuedReplot);
}

void Plot::applyTheme() {
    setBackground(theme().base);
    QFont small = QApplication::font();
    small.setPointSizeF(small.pointSizeF() * 0.9);
    QList<QCPAxis*> axes;
    for (const QCPAxisRect* frame : axisRects())
        axes += frame->axes();
    for (QCPAxis* axis : std::as_const(axes)) {
        axis->setBasePen(QPen(theme().disabled));
        axis->setTickPen(QPen(theme().disabled));
        axis->setTickLength(0, 4);
        axis->setSubTicks(false);
        axis->setTickLabelPadding(3);
        axis->setLabelPadding(4);
        axis->setTickLabelColor(theme().faint);
        axis->setLabelColor(theme().faint);
        axis->setTickLabelFont(small);
        axis->setLabelFont(small);
        axis->grid()->setPen(QPen(theme().hover));
        axis->grid()->setZeroLinePen(QPen(theme().border));
    }
}

void Plot::addPainter(std::function<void(QPainter&)> paint) {
    new PainterLayerable(this, std::move(paint)); // The plot owns it.
}

void Plot::useIndexTicks(QCPAxis* axis, std::int64_t step) {
    axis->setTicker(QSharedPointer<IndexTicker>::create(step));
}

void Plot::paintPage(QPaintDevice& device, const QString& title, bool vectors) {
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, vectors);
    painter.setMode(QCPPainter::pmNonCosmetic);
    const QRect heading(0, 0, width(), titleHeight);
    painter.fillRect(heading, theme().base);
    painter.setFont(QApplication::font());
    painter.setPen(theme().text);
    painter.drawText(heading, Qt::AlignCenter, painter.fontMetrics().elidedText(title, Qt::ElideMiddle, width()));
    painter.translate(0, titleHeight);
    toPainter(&painter, width(), height());
}

std::function<QByteArray()> Plot::exported(Format format, const QString& title) {
    const QSize page(width(), height() + titleHeight);
    if (format == Format::Png) {
        QImage image(2 * page, QImage::Format_RGB32);
        image.setDevicePixelRatio(2);
        paintPage(image, title, false);
        return [image] {
            QBuffer png;
            image.save(&png, "PNG");
            return png.data();
        };
    }

    QBuffer buffer;
    buffer.open(QBuffer::WriteOnly);
    if (format == Format::Svg) {
#if LOUPE_WITH_SVG
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(logicalDpiX());
        svg.setSize(page);
        svg.setViewBox(QRect({}, page));
        svg.setDescription("Made with TensorLoupe");
        paintPage(svg, title, true);
#else
        return []() -> QByteArray { fail("this build was made without Qt SVG; export as PDF or PNG"); };
#endif
    } else {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(logicalDpiX());
        pdf.setPageSize(QPageSize(QSizeF(page) / logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setCreator("TensorLoupe");
        pdf.setTitle(title);
        paintPage(pdf, title, true);
    }
    return [bytes = buffer.data()] { return bytes; };
}

} // namespace loupe
