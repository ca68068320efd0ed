#include "ui/graph/graph_export.h"

#include "engine/graph/dot.h"
#include "engine/platform/error.h"
#include "ui/graph/graph_painter.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>

#if LOUPE_WITH_SVG
#include <QSvgGenerator>
#endif
#include <cmath>

namespace loupe {

QByteArray exported(const Drawing& drawing, const QString& extension) {
    if (extension == "dot")
        return QByteArray::fromStdString(graph::dotOf(*drawing.graph));
    const QRectF page = drawing.bounds().adjusted(-20, -20, 60, 20);
    const auto paintOn = [&](QPaintDevice& device, double zoom) {
        QPainter painter(&device);
        painter.scale(zoom, zoom);
        painter.translate(-page.topLeft());
        painter.fillRect(page, drawing.inks.base);
        paintGraph(painter, drawing, page, zoom);
    };
    QBuffer buffer;
    buffer.open(QBuffer::WriteOnly);
    if (extension == "svg") {
#if LOUPE_WITH_SVG
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setSize(page.size().toSize());
        svg.setViewBox(QRectF({}, page.size()));
        svg.setDescription("Made with TensorLoupe");
        paintOn(svg, 1);
#else
        fail("this build was made without Qt SVG; export as PNG or DOT");
#endif
    } else if (extension == "png") {
        constexpr double longestSide = 32'000; // QPainter's limit.
        constexpr double mostPixels = 60e6;
        const double zoom = std::min({2.0, longestSide / std::max(page.width(), page.height()),
                                      std::sqrt(mostPixels / page.width() / page.height())});
        if (zoom < 0.55)
            fail("the graph is too large to be legible in a PNG; collapse some groups, or export it as SVG");
        QImage image((page.size() * zoom).toSize(), QImage::Format_RGB32);
        paintOn(image, zoom);
        image.save(&buffer, "PNG");
    } else {
        fail("a graph's file name must end in .svg, .png or .dot");
    }
    return buffer.data();
}

} // namespace loupe
