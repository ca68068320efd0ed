// Times the layout of graphs of 500 and 10,000 nodes, and the Graph panel's frames. Run it on a display or under Xvfb.
// Models that are given as arguments are measured too.

#include "engine/formats/registry.h"
#include "engine/model/run.h"
#include "tests/bench/measuring.h"
#include "tests/support/onnx_writer.h"
#include "tests/support/window_driver.h"
#include "ui/graph/graph_panel.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QTemporaryDir>
#include <random>

using namespace loupe;
using namespace loupe::testing;

namespace {

/// Each node of the first half feeds its mirror image, as in a U-Net, so that most edges are long.
OnnxWriter nestedModel(int nodes) {
    OnnxWriter model;
    model.input("0", {"2"});
    for (int node = 1; node <= nodes; ++node)
        model.node(QString::number(node), "Add",
                   {QString::number(node - 1), QString::number(std::min(node - 1, nodes - node))});
    return model;
}

OnnxWriter tangledModel(int nodes) {
    std::mt19937 random(1);
    OnnxWriter model;
    model.input("0", {"2"});
    for (int node = 1; node <= nodes; ++node)
        model.node(QString::number(node), "Add",
                   {QString::number(random() % node), QString::number(node - 1 - random() % std::min(node, 20))});
    return model;
}

double layoutMilliseconds(const QString& path) {
    const graph::Graph graph = model::outlineOf(openTensorFile(path.toStdString(), Job()), Job());
    graph::Expanded all;
    while (all.size() < graph.groups.size())
        all.insert(static_cast<int>(all.size()));
    std::vector<double> times;
    for (int round = 0; round < 5; ++round) {
        const double start = now();
        graph::layOut(graph, all, Job());
        times.push_back(now() - start);
    }
    return percentile(times, 0.5);
}

/// The worst, over the zooms, of the 95th percentile of a frame while the pointer moves and the view scrolls.
double frameMilliseconds(WindowDriver& driver) {
    GraphView& view = driver.window().workbench().graphPanel().view();
    double worst = 0;
    for (const double zoom : {0.0, 0.02, 0.1, 0.39, 0.41, 0.56, 1.0, 3.0}) {
        view.fit();
        view.zoomBy(zoom / view.zoom());
        std::vector<double> times;
        for (int frame = 0; frame < 60; ++frame) {
            const double start = now();
            view.moveBy({0, frame < 30 ? -23.0 : 23.0});
            driver.move(view, {view.width() / 2 + frame, view.height() / 2});
            QApplication::processEvents();
            times.push_back(now() - start);
        }
        worst = std::max(worst, percentile(times, 0.95));
    }
    return worst;
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QTemporaryDir folder;
    bool met = true;
    const auto measure = [&](const char* name, const QString& path, double allowed) {
        const double layout = layoutMilliseconds(path);
        WindowDriver driver;
        driver.open(path);
        driver.click(driver.find("expandAll"));
        const double frame = frameMilliseconds(driver);
        fmt::print("{:<28} layout {:7.1f} ms (target {}), frames {:4.1f} ms (target 16)\n", name, layout, allowed,
                   frame);
        met = met && layout <= allowed && frame <= 16;
    };
    for (const int nodes : {500, 10'000}) {
        fmt::print("{} nodes\n", nodes);
        const double allowed = nodes == 500 ? 200 : 2000;
        measure("  layers, one mask", layeredModel(nodes / 10, true).save(folder.filePath("flat.onnx")), allowed);
        measure("  the same in groups", layeredModel(nodes / 10).save(folder.filePath("groups.onnx")), allowed);
        measure("  nested skips", nestedModel(nodes).save(folder.filePath("nested.onnx")), allowed);
        measure("  random edges", tangledModel(nodes).save(folder.filePath("tangled.onnx")), allowed);
    }
    for (const QString& path : QApplication::arguments().mid(1))
        measure(qPrintable(QFileInfo(path).fileName()), path, 200);
    return met ? 0 : 1;
}
