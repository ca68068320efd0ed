// Times the Run tab: how soon its map shows from the cache, and its frames. Run it on a display or under Xvfb.
// It makes a run of 2,000 tensors and 500 steps. Runs that are given as arguments are measured too.

#include "tests/bench/measuring.h"
#include "tests/support/sample_runs.h"
#include "tests/support/window_driver.h"
#include "ui/run/run_map.h"

#include <QApplication>
#include <QLabel>
#include <QScrollBar>
#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

namespace {

void writeLongRun(const QString& folder) {
    std::vector<NamedValues> tensors;
    tensors.reserve(2000);
    for (unsigned number = 0; number < 2000; ++number)
        tensors.push_back(noise(fmt::format("layers.{}.experts.{}.weight", number / 20, number % 20), {4, 4}, number));
    for (int step = 1; step <= 500; ++step) {
        for (NamedValues& tensor : tensors)
            tensor.values[step % 16] *= 1.05F;
        writeSafetensors(QString("%1/step_%2.safetensors").arg(folder).arg(step), tensors);
    }
    backdate(folder, 100);
}

/// Until the map has every checkpoint.
double openingMilliseconds(WindowDriver& driver, const QString& run) {
    const double start = now();
    driver.window().open(run);
    const QLabel& progress = driver.find<QLabel>("runProgress");
    while (!eventually([&] { return progress.text().startsWith("Watching") && driver.find("runMap").isVisible(); })) {
    }
    return now() - start;
}

/// The 95th percentile, with all unfolded, while the map scrolls and the cursor moves through the steps.
double runFrameMilliseconds(WindowDriver& driver) {
    auto& map = driver.find<RunMap>("runMap");
    map.expandAll();
    driver.settle();
    std::vector<double> times;
    for (int frame = 0; frame < 300; ++frame) {
        const double start = now();
        map.verticalScrollBar()->setValue(7 * frame);
        map.setColumn(frame);
        driver.move(*map.viewport(), {map.width() / 2 + frame, map.height() / 2});
        QApplication::processEvents();
        times.push_back(now() - start);
    }
    return percentile(times, 0.95);
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QTemporaryDir folder;
    const QTemporaryDir cache;
    qputenv("XDG_CACHE_HOME", cache.path().toUtf8());
    writeLongRun(folder.path());
    bool met = true;
    for (const QString& run : QStringList{folder.path()} + QApplication::arguments().mid(1)) {
        const double first = openingMilliseconds(*std::make_unique<WindowDriver>(), run);
        WindowDriver driver;
        const double cached = openingMilliseconds(driver, run);
        const double frame = runFrameMilliseconds(driver);
        fmt::print("{}: first look {:.0f} ms, from the cache {:.0f} ms, frames {:.1f} ms (target 16)\n",
                   run == folder.path() ? "2,000 by 500" : qPrintable(run), first, cached, frame);
        met = met && frame <= 16;
    }
    return met ? 0 : 1;
}
