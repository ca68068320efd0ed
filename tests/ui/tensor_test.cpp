#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/inspector/histogram_plot.h"
#include "ui/tensor/heatmap_view.h"
#include "ui/tensor/line_view.h"
#include "ui/tensor/number_table.h"

#include <QSvgRenderer>

#include <numbers>

using namespace loupe;
using namespace loupe::testing;

/// The Tensor panel's five views.
class TensorTest : public QObject {
    Q_OBJECT

    static constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
    static constexpr float infinity = std::numeric_limits<float>::infinity();

    QTemporaryDir m_folder;
    std::unique_ptr<WindowDriver> m_driver;

    HeatmapView& heatmap() const { return m_driver->find<HeatmapView>("heatmap"); }
    QString readout() const { return m_driver->find<QLabel>("readout").text(); }
    QString title() const { return m_driver->find<QLabel>("sliceTitle").text(); }
    static QPoint pixelOf(const PlanePlot& plot, Point element) {
        return plot.planeViewport().pixelsOf(element).center().toPoint();
    }

    void show(const NamedValues& tensor) { m_driver->open(writeSafetensors(m_folder.filePath("one"), {tensor})); }

    void showSample(const std::string& name) {
        m_driver->open(MainWindow::samplePath());
        m_driver->showTensor(name);
    }

    QString hover(const PlanePlot& plot, Point element) {
        m_driver->move(plot, pixelOf(plot, element));
        m_driver->settle();
        return readout();
    }

    bool marked(Point element, Mark mark) const {
        return showsColour(heatmap().grab().toImage(), pixelOf(heatmap(), element), 9, colourOf(mark));
    }

    /// Beside the number, if the cell has one.
    QRgb colourAt(Point element) const {
        return heatmap().grab().toImage().pixel(heatmap().planeViewport().pixelsOf(element).topLeft().toPoint() +
                                                QPoint(4, 4));
    }

    void showLarge() {
        m_driver->open(
            writeNpy(m_folder.filePath("large.npy"), 3000, 4000, [](std::int64_t row, std::span<float> values) {
                for (std::size_t column = 0; column < values.size(); ++column)
                    values[column] = static_cast<float>((row + column) % 9) - 4;
                const std::map<std::int64_t, float> planted = {
                    {100, notANumber}, {900, infinity}, {1500, -infinity}, {2200, 500}, {2900, -500}};
                if (planted.contains(row))
                    values[row + 1] = planted.at(row);
            }));
    }

private slots:
    void init() { m_driver = std::make_unique<WindowDriver>(); }
    void cleanup() { m_driver.reset(); }

    void zoomedOutEachOddValueHasItsMark() {
        showLarge();
        QVERIFY(heatmap().isSharp());
        QVERIFY(marked({100, 101}, Mark::Nan));
        QVERIFY(marked({900, 901}, Mark::PositiveInfinity));
        QVERIFY(marked({1500, 1501}, Mark::NegativeInfinity));
        QVERIFY(marked({2200, 2201}, Mark::Above));
        QVERIFY(marked({2900, 2901}, Mark::Below));
        QVERIFY(!marked({2200, 500}, Mark::Above));
        m_driver->choose("role1", "Rows");
        QCOMPARE(title(), "large[:, :].T");
        QVERIFY(marked({101, 100}, Mark::Nan));
    }

    void theWheelZoomsToSingleElementsAndADragPans() {
        showLarge();
        const Viewport& view = heatmap().planeViewport();
        const QPoint centre = view.frame().center();
        for (int turn = 0; turn < 12; ++turn) {
            m_driver->turnWheel(heatmap(), centre, 2);
            QVERIFY(eventually([&] { return heatmap().isSharp(); }));
        }
        QVERIFY(CellLabels::haveRoom(view));
        const Point first{view.rows().begin + 1, view.columns().begin + 1};
        const QPoint before = pixelOf(heatmap(), first);
        m_driver->drag(heatmap(), centre, centre + QPoint(60, 40));
        QCOMPARE(pixelOf(heatmap(), first), before + QPoint(60, 40));
        QCOMPARE(hover(heatmap(), first),
                 QString("[%1, %2] = %3.0").arg(first.row).arg(first.column).arg((first.row + first.column) % 9 - 4));
        m_driver->key(Qt::Key_0, Qt::ControlModifier);
        QCOMPARE(view.rows().size(), 3000);
    }

    void goesToEachNotableElement() {
        showLarge();
        m_driver->key(Qt::Key_F3);
        QCOMPARE(readout(), "[100, 101] = nan");
        QVERIFY(heatmap().planeViewport().rows().contains(100) && CellLabels::haveRoom(heatmap().planeViewport()));
        m_driver->key(Qt::Key_Down);
        QCOMPARE(readout(), "[101, 101] = 0.0");
        for (const auto& [button, wanted] : {std::pair{"goToInf", "[900, 901] = inf"},
                                             {"goToInf", "[1500, 1501] = -inf"},
                                             {"goToMax", "[2200, 2201] = 500.0"},
                                             {"goToMin", "[2900, 2901] = -500.0"}}) {
            m_driver->click(m_driver->find(button));
            QCOMPARE(readout(), wanted);
        }
    }

    void closingAFileWhileItsNumbersAreOnShow() {
        m_driver->open(MainWindow::samplePath());
        show(counting("t", {3, 3}));
        // As when the layout changes before the Tensor panel has heard.
        connect(&m_driver->focus(), &Focus::documentChanged, &heatmap(), [this] { heatmap().replot(); });
        m_driver->key(Qt::Key_W, Qt::ControlModifier);
        QCOMPARE(m_driver->find<QLabel>("tensorMessage").text(), "Pick a tensor to see its values.");
    }

    void rowZeroIsOnTopAndSignsDiverge() {
        show({"t", {2, 2}, {1, 0, 0, -1}});
        QVERIFY(pixelOf(heatmap(), {0, 0}).y() < pixelOf(heatmap(), {1, 0}).y());
        QVERIFY(qRed(colourAt({0, 0})) > 2 * qBlue(colourAt({0, 0})));
        QVERIFY(qBlue(colourAt({1, 1})) > 2 * qRed(colourAt({1, 1})));
    }

    void anyAxisTakesAnyRole() {
        show(counting("t", {6, 20, 30}));
        QCOMPARE(title(), "t[0, :, :]");
        m_driver->find("slider0").setFocus();
        m_driver->key(Qt::Key_End);
        QCOMPARE(title(), "t[5, :, :]");
        QCOMPARE(hover(heatmap(), {2, 3}), "[5, 2, 3] = 3063.0");
        m_driver->choose("role0", "Rows");
        QCOMPARE(hover(heatmap(), {2, 3}), "[2, 0, 3] = 1203.0");
        m_driver->click(m_driver->find("gridView"));
        QCOMPARE(hover(heatmap(), {1, 31}), "[1, 1, 1] = 631.0");
    }

    void goingToAnElementMovesTheSliders() {
        show(counting("t", {6, 20, 30}));
        m_driver->key(Qt::Key_F4);
        QCOMPARE(title(), "t[5, :, :]");
        QCOMPARE(readout(), "[5, 19, 29] = 3599.0");
    }

    void anImageTakesItsChannelsForColours() {
        NamedValues image{"t", {3, 20, 20}, std::vector<float>(1200)};
        image.values[0] = image.values[400] = image.values[800 + 21] = 1;
        show(image);
        QCOMPARE(colourAt({0, 0}), qRgb(255, 255, 0));
        QCOMPARE(colourAt({1, 1}), qRgb(0, 0, 255));
        QCOMPARE(hover(heatmap(), {1, 1}), "[:, 1, 1] = 0.0, 0.0, 1.0");
    }

    void theTableScrollsSelectsAndCopies() {
        show(counting("t", {500, 300}));
        m_driver->key(Qt::Key_4, Qt::ControlModifier);
        auto& table = m_driver->find<NumberTable>("numbers");
        m_driver->click(*table.viewport(), table.pixelsOf({1, 2}).center());
        m_driver->click(*table.viewport(), table.pixelsOf({2, 3}).center(), Qt::ShiftModifier);
        m_driver->key(Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QApplication::clipboard()->text(), "302.0\t303.0\n602.0\t603.0\n");
        m_driver->key(Qt::Key_End, Qt::ControlModifier);
        QCOMPARE(table.textAt({499, 299}), "149999");
        QVERIFY(table.viewport()->rect().contains(table.pixelsOf({499, 299})));
    }

    void theLineKeepsASpikeAndMarksANan() {
        NamedValues wave{"t", {300'000}, std::vector<float>(300'000)};
        wave.values[100'000] = 5;
        wave.values[200'000] = notANumber;
        show(wave);
        auto& line = m_driver->find<LineView>("line");
        QVERIFY(line.isVisible() && line.isSharp());
        const QImage picture = line.grab().toImage();
        const QRect frame = line.planeViewport().frame();
        QVERIFY(
            showsColour(picture, QPoint(pixelOf(line, {0, 100'000}).x(), frame.center().y()), 3, theme().accent.rgb()));
        QVERIFY(showsColour(picture, QPoint(pixelOf(line, {0, 200'000}).x(), frame.top()), 9, colourOf(Mark::Nan)));
    }

    void eachContrastSetsItsRange() {
        NamedValues ramp = counting("t", {73, 137}); // From 0 to 10,000.
        show(ramp);
        m_driver->choose("contrast", "1 % to 99 %");
        QCOMPARE(m_driver->focus().shownRange(), (ValueRange{100, 9900}));
        QVERIFY(marked({0, 50}, Mark::Below) && marked({72, 100}, Mark::Above));
        m_driver->choose("contrast", "Min to max");
        QCOMPARE(m_driver->focus().shownRange(), (ValueRange{0, 10'000}));
        const QRgb linear = colourAt({7, 0});
        m_driver->click(m_driver->find("logarithmic"));
        QVERIFY(qGray(colourAt({7, 0})) > qGray(linear) + 50);

        const auto& histogram = m_driver->find<HistogramPlot>("histogram");
        m_driver->drag(histogram, {qRound(histogram.pixelOf(10'000)), 40}, {qRound(histogram.pixelOf(6000)), 40});
        QCOMPARE(m_driver->focus().contrast(), Contrast::Manual);
        QVERIFY(std::abs(m_driver->focus().shownRange().value().high - 6000) < 60);

        ramp.values.back() = 1e6;
        show(ramp);
        m_driver->choose("contrast", "Mean ± 3σ");
        const Statistics& found = *m_driver->focus().statistics();
        QCOMPARE(m_driver->focus().shownRange(), (ValueRange{0, found.mean + 3 * found.std}));
    }

    void theHistogramZooms() {
        show(counting("t", {100, 100}));
        const auto& plot = m_driver->find<HistogramPlot>("histogram");
        m_driver->turnWheel(plot, {qRound(plot.pixelOf(5000)), 40}, 3);
        m_driver->settle();
        QVERIFY(plot.histogram().low > 3000 && plot.histogram().high < 7000);
        m_driver->doubleClick(plot, plot.rect().center());
        QCOMPARE(plot.histogram().high, 9999.0);
    }

    void aComplexTensorShowsEachPart() {
        showSample("model.embed.rotary");
        QVERIFY(std::abs(m_driver->focus().shownRange().value().low - 0.2) < 1e-6);
        m_driver->choose("part", "Phase");
        QCOMPARE(m_driver->focus().shownRange(), (ValueRange{-std::numbers::pi, std::numbers::pi}));
        m_driver->choose("part", "Real");
        QVERIFY(m_driver->focus().shownRange().value().low < -0.8);
        m_driver->choose("part", "Imaginary");
        QCOMPARE(m_driver->focus().statistics()->zeros, 32); // The first row has no phase.
    }

    void exportsInEachFormat() {
        showSample("model.stem.mix");
        for (const char* name : {"plot.png", "plot.svg", "plot.pdf", "plot.txt"})
            m_driver->window().exporter().save(heatmap(), "<a & b>", m_folder.filePath(name));
        m_driver->settle();
        QCOMPARE(QImage(m_folder.filePath("plot.png")).width(), 2 * heatmap().width());
        QVERIFY(QSvgRenderer(m_folder.filePath("plot.svg")).isValid());
        QVERIFY(readFile(m_folder.filePath("plot.pdf")).startsWith("%PDF"));
        LOUPE_VERIFY_CONTAINS(m_driver->find<QLabel>("notice").text(), "must end in .png, .svg or .pdf");
    }

    void everyFixtureShowsInEveryViewThatItOffers() {
        for (const QFileInfo& file :
             QDir(fixture("formats")).entryInfoList({"types.pt", "views.pt", "encoded.pt", "stored.npz", "*.npy"})) {
            m_driver->open(file.filePath());
            for (const TensorInfo& info : m_driver->focus().document()->listing().tensors) {
                m_driver->showTensor(info.name);
                for (const Qt::Key view : {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4, Qt::Key_5}) {
                    m_driver->key(view, Qt::ControlModifier);
                    QCOMPARE(m_driver->find("tensorMessage").isVisible(), info.elements == 0);
                    QVERIFY(!heatmap().isVisible() || heatmap().isSharp());
                }
            }
        }
    }
};

LOUPE_TEST(TensorTest)
#include "tensor_test.moc"
