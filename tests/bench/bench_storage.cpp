// Drives the Storage panel of the real window, and compares what it measures with the targets of docs/performance.md.

#include "tests/bench/measuring.h"
#include "tests/support/window_driver.h"
#include "ui/storage/diagram_view.h"
#include "ui/window/workbench.h"

#include <QTemporaryDir>

namespace loupe::testing {
namespace {

constexpr double frameTarget = 16;
constexpr double editsTarget = 50;

void run(WindowDriver& driver, const QString& code) {
    driver.window().console().perform(command::Run{code.toStdString(), script::Language::Python}, &driver.window(),
                                      [](const ConsoleState::Outcome& outcome) {
                                          if (!outcome.cause.isEmpty())
                                              qFatal("%s", qPrintable(outcome.cause));
                                      });
    driver.settle();
}

std::vector<QPoint> cellsInSight(const DiagramView& view) {
    std::vector<QPoint> places;
    for (const Diagram::Card& card : view.diagram().cards)
        for (const Diagram::Grid& grid : card.grids)
            for (const Diagram::Cell& cell : grid.cells)
                if (const QPoint place = view.placeOf(cell.rect).center();
                    view.rect().contains(place) && view.diagram().spotAt(cell.rect.center()))
                    places.push_back(place);
    return places;
}

/// Sends events at 60 a second. A frame is the time until the next picture, or, if it is longer, the longest turn of
/// the event loop before the next event: that is where values that had to be read are laid out and drawn.
std::vector<double> framesOf(DiagramView& view, int events, const std::function<void(int)>& send) {
    bool drawn = false;
    const QObject watcher;
    QObject::connect(&view, &Plot::afterReplot, &watcher, [&] { drawn = true; });
    std::vector<double> frames;
    for (int number = 0; number < events; ++number) {
        const double start = now();
        drawn = false;
        send(number);
        eventually([&] { return drawn || now() - start > 1000; });
        if (!drawn)
            qFatal("event %d drew nothing", number);
        frames.push_back(now() - start);
        const StallMeter rest;
        eventually([&] { return now() - start >= 1000.0 / 60; });
        frames.back() = std::max(frames.back(), rest.longest());
    }
    return frames;
}

bool measure(const char* label, const std::function<void(WindowDriver&)>& prepare) {
    WindowDriver driver;
    prepare(driver);
    auto& view = driver.find<DiagramView>("diagram");
    const double start = now();
    driver.window().workbench().showTab(Workbench::Tab::Storage);
    eventually([&] { return !view.diagram().cards.empty(); });
    const double first = now() - start;
    driver.settle();

    const std::vector<QPoint> cells = cellsInSight(view);
    std::vector<double> frames =
        framesOf(view, 240, [&](int number) { driver.move(view, cells[number * 7 % cells.size()]); });
    if (view.diagram().size.height() > view.height() + 100)
        std::ranges::copy(
            framesOf(view, 60, [&](int number) { driver.turnWheel(view, {3, 3}, number % 2 == 0 ? -1 : 1); }),
            std::back_inserter(frames));
    const double frame = percentile(frames, 0.95);
    fmt::print("{:<44}{:>8.0f}{:>8.1f}{:>8.1f}{}\n", label, first, percentile(frames, 0.5), frame,
               frame > frameTarget ? "   MISSED" : "");
    return frame <= frameTarget;
}

bool measureEdits() {
    WindowDriver driver;
    run(driver, "big = torch.ones(25000, 20000)");
    driver.key(Qt::Key_3, Qt::AltModifier);
    driver.key(Qt::Key_Down);
    const double before = peakMegabytes();
    for (int edit = 0; edit < 100; ++edit) {
        driver.key(Qt::Key_Down, Qt::ShiftModifier);
        driver.type("5");
        driver.key(Qt::Key_Return);
    }
    const double edited = driver.focus().statistics()->mean;
    for (int undo = 0; undo < 100; ++undo)
        driver.key(Qt::Key_Z, Qt::ControlModifier);
    if (std::abs(edited - (1 + 400 / 5e8)) > 1e-9 || toDouble(driver.focus().statistics()->max) != 1)
        qFatal("the edits or their undoing did not happen");
    const double added = peakMegabytes() - before;
    fmt::print("100 edits and undos on 2 GB add {:.1f} MB to the peak{}\n", added,
               added > editsTarget ? "   MISSED" : "");
    return added <= editsTarget;
}

bool measureAll() {
    const QTemporaryDir folder;
    const auto script = [](const QString& code) { return [code](WindowDriver& driver) { run(driver, code); }; };
    const auto file = [&](const char* name) {
        return [&folder, name](WindowDriver& driver) { driver.open(folder.filePath(name)); };
    };
    bool met = measureEdits(); // First, while nothing else has raised the peak.
    writeCrowd(folder.filePath("crowd.safetensors"));
    {
        WindowDriver driver;
        run(driver, QString("a = torch.rand(100, 100000)\ntorch.save([a[:, i] for i in range(100000)], '%1')")
                        .arg(folder.filePath("columns.pt")));
    }
    fmt::print("{:<44}{:>8}{:>8}{:>8}   (ms; the target for a frame is {})\n", "", "first", "median", "95 %",
               frameTarget);
    met &= measure("2 tensors, 6 elements", script("a = np.arange(6).reshape(2, 3); b = a.T"));
    met &= measure("10 views of 96 random floats",
                   script("a = torch.randn(8, 12); views = [a[i // 3:, i % 3:].t() for i in range(9)]"));
    met &= measure(
        "4 views of 10^9 elements",
        script(
            "a = torch.ones(25000, 40000, dtype=torch.int8); even = a[:, ::2]; far = a[20000:, 1::3].t(); row = a[7]"));
    met &= measure("100,000 tensors", file("crowd.safetensors"));
    met &= measure("100,000 columns of one storage", file("columns.pt"));
    return met;
}

} // namespace
} // namespace loupe::testing

int main(int argc, char** argv) try {
    const QApplication application(argc, argv);
    return loupe::testing::measureAll() ? 0 : 1;
} catch (const std::exception& exception) {
    qCritical("%s", exception.what());
    return 2;
}
