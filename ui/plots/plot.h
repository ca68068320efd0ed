#pragma once

#include <qcustomplot.h>

#include <functional>

namespace loupe {

/// A QCustomPlot in the theme's colours, which can be painted on and exported.
class Plot : public QCustomPlot {
    Q_OBJECT

public:
    enum class Format : std::uint8_t { Png, Svg, Pdf };

    explicit Plot(QWidget* parent = nullptr);

    /// The plot as the contents of a file, with `title` above it. A PNG has twice the plot's pixels.
    /// The function that is returned does the slow part, and may run on any thread.
    std::function<QByteArray()> exported(Format format, const QString& title);

protected:
    /// Has `paint` called at each replot, on top of the plottables, with the whole plot to draw on.
    void addPainter(std::function<void(QPainter&)> paint);

    /// Ticks only at whole numbers, each labelled with its multiple of `step`.
    static void useIndexTicks(QCPAxis* axis, std::int64_t step = 1);

    void replotSoon();

    void resizeEvent(QResizeEvent* event) override;

    void applyTheme();

private:
    void paintPage(QPaintDevice& device, const QString& title, bool vectors);
};

} // namespace loupe
