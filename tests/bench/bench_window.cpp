// Drives the real window and compares what it measures with the targets of docs/performance.md.
// Each measurement runs in a process of its own, which prints "name value" lines, so that memory and start-up are true.

#include "tests/bench/measuring.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/tensor/heatmap_view.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QComboBox>
#include <QHeaderView>
#include <QProcess>
#include <QTableView>
#include <QTemporaryDir>
#include <QTreeView>

#include <random>

namespace loupe::testing {
namespace {

using namespace std::chrono_literals;
using Figures = QMap<QString, double>;

constexpr std::int64_t side = 20'000;
constexpr Point nanAt{13'579, 2'468};
constexpr Point spikeAt{4'321, 17'531};
constexpr int runs = 5;

void say(const QString& name, double value) {
    fmt::print("{} {}\n", name.toStdString(), value);
}

/// Notes when a tree is first painted with the contents of a file in it.
class TreeWatch : public QObject {
public:
    explicit TreeWatch(QTreeView& tree) : m_model(tree.model()) { tree.viewport()->installEventFilter(this); }

    bool painted = false;

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        painted = painted || (event->type() == QEvent::Paint && m_model->rowCount() > 0);
        return false;
    }

private:
    const QAbstractItemModel* m_model;
};

/// Times the frames of a heatmap, from the input event to the pixels.
class FrameMeter : public QObject {
public:
    explicit FrameMeter(HeatmapView& view) : m_view(&view) {
        // A replot ends by repainting the window, so this comes when the pixels have been handed over.
        connect(&view, &Plot::afterReplot, this, [this] {
            m_replotted = true;
            m_drawnSharp = m_view->isSharp();
        });
    }

    /// Sends the events at 60 a second, and then waits for the picture to be sharp.
    void gesture(int events, const std::function<void(int)>& send) {
        double start = 0;
        for (int number = 0; number < events; ++number) {
            eventually([&] { return now() - start >= 1000.0 / 60; });
            start = now();
            m_replotted = false;
            send(number);
            await(m_replotted);
            frames.push_back(now() - start);
        }
        awaitSharp();
        waits.push_back(now() - start);
    }

    void awaitSharp() { await(m_drawnSharp); }

    std::vector<double> frames;
    std::vector<double> waits;

private:
    static void await(const bool& flag) {
        if (!eventually([&] { return flag; }))
            qFatal("the heatmap was not drawn");
    }

    HeatmapView* m_view;
    bool m_replotted = false;
    bool m_drawnSharp = false;
};

void measureTree(const QString& file) {
    WindowDriver driver;
    const StallMeter stalls;
    TreeWatch tree(driver.find<QTreeView>("tree"));
    driver.window().documents().open(file);
    eventually([&] { return tree.painted; });
    say("painted", now());
    driver.settle();
    say("stall", stalls.longest());
}

/// Zooms from all of the tensor down to its numbers and back, a few notches at a time, and pans at each stop.
void measureGestures(WindowDriver& driver, HeatmapView& view, const QString& name) {
    FrameMeter meter(view);
    const QPoint centre = view.planeViewport().frame().center();
    for (const int direction : {1, -1}) {
        for (int stop = 0; stop < 15; ++stop) {
            meter.gesture(2, [&](int) { driver.turnWheel(view, centre + QPoint(40, -30), direction); });
            const QPoint step = QPoint(9, 6) * (stop % 2 == 0 ? 1 : -1);
            driver.press(view, centre);
            meter.gesture(15, [&](int number) { driver.move(view, centre + step * (number + 1)); });
            driver.release(view, centre + step * 15);
        }
    }
    say(name + "Frame", percentile(meter.frames, 0.95));
    say(name + "Sharp", std::ranges::max(meter.waits));
}

/// The Compare panel has heatmaps too.
HeatmapView& heatmapOf(WindowDriver& driver) {
    return *driver.window().workbench().tensorPanel().findChild<HeatmapView*>();
}

int marksOnShow(HeatmapView& view, bool transposed) {
    const QImage picture = view.grab().toImage();
    const auto shown = [&](Point at, Mark mark) {
        const QRectF pixels = view.planeViewport().pixelsOf(transposed ? Point{at.column, at.row} : at);
        return showsColour(picture, pixels.center(), 9, colourOf(mark)) ? 1 : 0;
    };
    return shown(nanAt, Mark::Nan) + shown(spikeAt, Mark::Above);
}

void measureHeatmap(const QString& file) {
    WindowDriver driver;
    const StallMeter stalls;
    auto& view = heatmapOf(driver);
    const double start = now();
    driver.window().documents().open(file);
    FrameMeter(view).awaitSharp();
    say("heatmap", now() - start);
    int marks = marksOnShow(view, false);
    measureGestures(driver, view, "plain");

    driver.choose("role0", "Columns");
    eventually([&] { return view.isSharp(); });
    driver.settle();
    marks += marksOnShow(view, true);
    measureGestures(driver, view, "transposed");
    say("marks", marks);
    say("megabytes", peakMegabytes());
    say("stall", stalls.longest());
}

/// Scrolls, sorts and filters while the scan runs.
void measureCrowd(const QString& file) {
    WindowDriver driver;
    const StallMeter stalls;
    driver.window().documents().open(file);
    eventually([&] { return driver.focus().document() != nullptr; });
    const auto& table = driver.find<QTableView>("overviewTable");
    QTimer scroller;
    scroller.callOnTimeout([&] { driver.turnWheel(*table.viewport(), {100, 100}, -3); });
    scroller.start(30ms);
    driver.settle();
    scroller.stop();
    const QHeaderView& header = *table.horizontalHeader();
    driver.click(*header.viewport(), QPoint(header.sectionViewportPosition(header.count() - 1) + 10, 8));
    driver.click(driver.find("filter"));
    for (const QChar character : QString("experts.7"))
        driver.type(character);
    driver.key(Qt::Key_W, Qt::ControlModifier);
    say("stall", stalls.longest());
}

/// Shows one tensor after another during half a minute of matrix products, and then interrupts those.
void measureConsole(const QString& file) {
    WindowDriver driver;
    driver.open(file);
    driver.showTensor("0");
    ConsoleState& console = driver.window().console();
    console.run("a = torch.randn(4096, 4096)");
    driver.settle();
    const StallMeter stalls;
    console.run("while True: b = a @ a");
    FrameMeter meter(heatmapOf(driver));
    std::vector<double> waits;
    for (const double end = now() + 30'000; now() < end;) {
        QTest::qWait(200);
        const double start = now();
        driver.focus().select(driver.focus().document(), (waits.size() + 1) % 4);
        meter.gesture(1, [](int) {});
        waits.push_back(now() - start);
    }
    const double start = now();
    console.interrupt();
    eventually([&] { return !console.busy(); });
    say("interrupt", now() - start);
    say("busyTensor", std::ranges::max(waits));
    say("busyStall", stalls.longest());
}

void writeLargeTensor(const QString& path) {
    std::mt19937 random(1); // Every run measures the same file.
    std::vector<float> noise(1 << 22);
    std::ranges::generate(noise, [&, normal = std::normal_distribution<float>()]() mutable { return normal(random); });
    writeNpy(path, side, side, [&](std::int64_t row, std::span<float> values) {
        std::copy_n(&noise[random() % (noise.size() - side)], side, values.begin());
        if (row == nanAt.row)
            values[nanAt.column] = std::numeric_limits<float>::quiet_NaN();
        if (row == spikeAt.row)
            values[spikeAt.column] = 40;
    });
}

/// What a program printed, and as "started" and "elapsed" when it ran.
Figures run(const QString& program, const QStringList& arguments) {
    QProcess process;
    Figures figures{{"started", now()}};
    process.start(program, arguments);
    if (!process.waitForFinished(-1) || process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
        qFatal("%s failed: %s", qPrintable(arguments.join(' ')), process.readAllStandardError().constData());
    figures["elapsed"] = now() - figures["started"];
    for (const QString& line : QString(process.readAllStandardOutput()).split('\n'))
        figures[line.section(' ', 0, 0)] = line.section(' ', 1).toDouble();
    return figures;
}

int compareWithTargets(const QString& checkpoint) {
    const QTemporaryDir folder;
    const QString large = folder.filePath("large.npy");
    const QString crowd = folder.filePath("crowd.safetensors");
    writeLargeTensor(large);
    writeCrowd(crowd);
    const QString four = writeSafetensors(folder.filePath("four.safetensors"),
                                          {counting("0", {2048, 2048}), counting("1", {2048, 2048}),
                                           counting("2", {2048, 2048}), counting("3", {2048, 2048})});

    const QString self = QApplication::applicationFilePath();
    const QString cli = QApplication::applicationDirPath() + "/tensorloupe-cli";
    QMap<QString, std::vector<double>> all;
    for (int turn = 0; turn < runs; ++turn) {
        const Figures tree = run(self, {"--tree", checkpoint});
        all["tree"].push_back(tree["painted"] - tree["started"]);
        run(cli, {"stats", large}); // Brings it into the page cache.
        all["stats"].push_back(run(cli, {"stats", large})["elapsed"]);
        const Figures heatmap = run(self, {"--heatmap", large});
        for (const auto& [name, value] : heatmap.toStdMap())
            all[name].push_back(value);
        all["stall"].back() = std::max(heatmap["stall"], tree["stall"]);
        all["ratio"].push_back(heatmap["heatmap"] / all["stats"].back());
        all["missed"].push_back(4 - heatmap["marks"]);
        all["crowdStall"].push_back(run(self, {"--crowd", crowd})["stall"]);
        const Figures console = run(self, {"--console", four});
        for (const char* name : {"busyTensor", "busyStall", "interrupt"})
            all[name].push_back(console[name]);
    }

    const std::initializer_list<std::tuple<const char*, const char*, std::optional<double>>> rows = {
        {"tree", "launch to tree, ms", 300},
        {"stats", "stats of 20,000 x 20,000, ms", {}},
        {"heatmap", "open to heatmap, ms", {}},
        {"ratio", "  as a multiple of stats", 2},
        {"megabytes", "peak memory, MB", 400},
        {"missed", "planted marks not on show", 0},
        {"plainFrame", "frame at the 95th percentile, ms", 16},
        {"transposedFrame", "  transposed", 16},
        {"plainSharp", "longest wait until sharp, ms", 150},
        {"transposedSharp", "  transposed", 150},
        {"stall", "longest stall, ms", 50},
        {"crowdStall", "  with 100,000 tensors", 50},
        {"busyStall", "  during matrix products", 50},
        {"busyTensor", "another tensor during those, ms", 200},
        {"interrupt", "interrupting them, ms", 200},
    };
    const QStringList mustAlwaysHold = {"megabytes", "missed", "stall", "crowdStall", "busyTensor", "interrupt"};
    bool met = true;
    fmt::print("{:<36}{:>8}{:>8}{:>8}   ({} runs)\n", "", "median", "worst", "target", runs);
    for (const auto& [name, label, target] : rows) {
        const double median = percentile(all[name], 0.5);
        const bool missed = target && (mustAlwaysHold.contains(name) ? std::ranges::max(all[name]) : median) > *target;
        fmt::print("{:<36}{:>8.1f}{:>8.1f}{:>8}{}\n", label, median, std::ranges::max(all[name]),
                   target ? fmt::to_string(*target) : "", missed ? "   MISSED" : "");
        met = met && !missed;
    }
    return met ? 0 : 1;
}

} // namespace
} // namespace loupe::testing

int main(int argc, char** argv) try {
    using namespace loupe::testing;
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    const QMap<QString, void (*)(const QString&)> parts = {{"--tree", measureTree},
                                                           {"--heatmap", measureHeatmap},
                                                           {"--crowd", measureCrowd},
                                                           {"--console", measureConsole}};
    if (arguments.size() == 2)
        return compareWithTargets(arguments[1]);
    if (arguments.size() != 3 || !parts.contains(arguments[1]))
        loupe::fail("usage: bench_window CHECKPOINT, with a checkpoint of about 2 GB");
    parts[arguments[1]](arguments[2]);
    return 0;
} catch (const std::exception& exception) {
    qCritical("%s", exception.what());
    return 2;
}
