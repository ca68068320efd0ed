#include "tests/support/checks.h"
#include "tests/support/sample_runs.h"
#include "tests/support/window_driver.h"
#include "ui/run/histogram_course.h"
#include "ui/run/run_map.h"
#include "ui/run/step_view.h"
#include "ui/tensor/heatmap_view.h"
#include "ui/window/workbench.h"

#include <QComboBox>
#include <QLabel>
#include <QSlider>
#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

class RunTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_driver;

    QString run() const { return m_folder->filePath("run"); }
    QString label(const char* name) const { return m_driver->find<QLabel>(name).text(); }
    RunMap& map() const { return m_driver->find<RunMap>("runMap"); }
    StepView& step() const { return *m_driver->window().findChild<StepView*>(); }
    int column() const { return m_driver->find<QSlider>("stepSlider").value(); }

    bool comesToHave(std::size_t columns) {
        const bool has = eventually([&] { return map().grid()->columns() == columns && step().isSettled(); });
        m_driver->settle();
        return has;
    }

private slots:
    void init() {
        m_folder = std::make_unique<QTemporaryDir>();
        m_driver = std::make_unique<WindowDriver>();
        writeDivergingRun(run());
        m_driver->open(run());
        QVERIFY(comesToHave(5));
    }

    void cleanup() { m_driver.reset(); }

    void opensOnTheFirstTrouble() {
        QCOMPARE(m_driver->window().workbench().tab(), Workbench::Tab::Run);
        LOUPE_VERIFY_CONTAINS(label("runStory"), "h.1.weight grows tenfold from step 15");
        QCOMPARE(label("stepTitle"), "h.1.weight");
        LOUPE_VERIFY_CONTAINS(label("stepFigures"), "change 900 %");
        const auto& curve = m_driver->find<Plot>("lossCurve");
        QVERIFY(curve.isVisible() && std::abs(curve.xAxis->coordToPixel(5) - map().pixelsOf(1, 4).right()) < 4);
        QVERIFY(showsColour(map().viewport()->grab().toImage(), map().pixelsOf(1, 4).center(), 1, colourOf(Mark::Nan)));
        QCOMPARE(m_driver->find<HistogramCourse>("histogramCourse").stepsRead(), 5);
        m_driver->trigger("overviewTab"); // It would give a run of no tensors the green tick.
        QCOMPARE(m_driver->window().workbench().tab(), Workbench::Tab::Run);
    }

    void holdsTheZoomAndTheColoursThroughTheSteps() {
        m_driver->click(*map().viewport(), map().pixelsOf(2, 0).center());
        QCOMPARE(label("stepTitle"), "h.2.weight");
        m_driver->key(Qt::Key_Up);
        m_driver->key(Qt::Key_Up);
        QCOMPARE(label("stepTitle"), "h.0.weight");
        m_driver->click(*map().viewport(), map().pixelsOf(1, 0).center());
        m_driver->turnWheel(step().plot(), step().plot().rect().center(), 4);
        m_driver->settle();
        const std::optional<ValueRange> range = step().focus().shownRange();
        const QRectF visible = step().plot().planeViewport().visible();
        QVERIFY(range && visible.width() < 50);

        m_driver->trigger("playRun");
        QVERIFY(eventually([&] { return column() == 4 && step().isSettled(); }));
        LOUPE_VERIFY_CONTAINS(label("stepFigures"), "1 NaN");
        QCOMPARE(step().focus().shownRange(), range);
        QCOMPARE(step().plot().planeViewport().visible(), visible);
    }

    void sendsTwoStepsToCompare() {
        m_driver->choose("otherStep", "step 5");
        m_driver->trigger("compareSteps");
        QCOMPARE(m_driver->window().workbench().tab(), Workbench::Tab::Compare);
        QStringList sides;
        for (const QComboBox* box : m_driver->window().findChildren<QComboBox*>())
            if (box->isVisible() && box->currentText().contains("checkpoint"))
                sides << box->currentText();
        QCOMPARE(sides, (QStringList{"checkpoint-5/model.safetensors", "checkpoint-15/model.safetensors"}));
    }

    void followsTheTrainer() {
        m_driver->click(*map().viewport(), map().pixelsOf(2, 0).center());
        QVERIFY(QDir(run() + "/checkpoint-5").removeRecursively());
        backdate(writeStep(run(), 200, 1), 10);
        QVERIFY(comesToHave(6));
        QCOMPARE(column(), 0);
        LOUPE_VERIFY_CONTAINS(label("stepFigures"), "rms");
        LOUPE_VERIFY_CONTAINS(label("stepMessage"), "deleted");
        QCOMPARE(m_driver->notice(), QString());
    }

    void aWorkspaceFindsItAgainAfterAMove() {
        m_driver->trigger("saveWorkspace");
        m_driver->answerFileDialog(m_folder->filePath("look.loupe"));
        m_driver->trigger("close");
        QCOMPARE(map().grid()->columns(), 0);
        const QTemporaryDir elsewhere;
        for (const char* name : {"run", "look.loupe"})
            QVERIFY(QDir().rename(m_folder->filePath(name), elsewhere.filePath(name)));
        m_driver->window().open(elsewhere.filePath("look.loupe"));
        QVERIFY(comesToHave(5));
    }

    void theSampleDiverges() {
        m_driver->trigger("openSampleRun");
        QVERIFY(eventually([&] { return label("runStory").contains("blocks."); }));
        m_driver->settle();
        LOUPE_VERIFY_CONTAINS(label("runStory"), "NaN");
        QCOMPARE(m_driver->window().documents().all().size(), 1);
    }
};

LOUPE_TEST(RunTest)
#include "run_test.moc"
