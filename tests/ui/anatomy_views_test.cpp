#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/anatomy/series_plot.h"
#include "ui/map/grid_view.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QLabel>
#include <QLineEdit>
#include <QTabWidget>
#include <QTableView>
#include <QTemporaryDir>
#include <QTreeView>

using namespace loupe;
using namespace loupe::testing;

/// The window on a model's layers, heads, tokens and adapters.
class AnatomyViewsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_driver;

    QString path(const char* name) const { return m_folder->filePath(name); }
    QString text(const char* label) const { return m_driver->find<QLabel>(label).text().remove(QChar(0x200b)); }
    std::string nameInFocus() const { return m_driver->focus().info() ? m_driver->focus().info()->name : ""; }

    void clickCell(QPoint cell) const {
        const auto& map = m_driver->find<GridView>("modelMap");
        QVERIFY(map.isVisible());
        m_driver->click(map, map.pixelsOf(cell).center());
    }

    /// Three layers of a norm and four experts. One expert is `factor` times as large.
    static std::vector<NamedValues> experts(float factor) {
        std::vector<NamedValues> tensors;
        for (int layer = 0; layer < 3; ++layer) {
            tensors.push_back({fmt::format("h.{}.norm.weight", layer), {2}, {1, 1}});
            for (int expert = 0; expert < 4; ++expert)
                tensors.push_back({fmt::format("h.{}.experts.{}.weight", layer, expert),
                                   {1, 2},
                                   {layer == 1 && expert == 2 ? factor : 1, 1}});
        }
        return tensors;
    }

private slots:
    void init() {
        m_folder = std::make_unique<QTemporaryDir>();
        m_driver = std::make_unique<WindowDriver>();
    }

    void cleanup() { m_driver.reset(); }

    void theMapUnfoldsExpertsAndOpensATensor() {
        m_driver->open(writeSafetensors(path("a"), experts(9)));
        m_driver->find<QTabWidget>("sections").setCurrentIndex(1);
        m_driver->settle();
        const auto& map = m_driver->find<GridView>("modelMap");
        m_driver->move(map, map.pixelsOf({0, 1}).center());
        QCOMPARE(text("mapReadout"), "h.1.experts.2.weight\n6.4, the worst of those folded here");
        clickCell({0, 1});
        clickCell({3, 2});
        QCOMPARE(nameInFocus(), "h.2.experts.3.weight");
        QCOMPARE(m_driver->window().workbench().tab(), Workbench::Tab::Tensor);
    }

    void compareNamesTheWorstLayerFiltersAndExports() {
        m_driver->trigger("compareFiles");
        m_driver->answerFileDialog(writeSafetensors(path("a"), experts(1)));
        m_driver->answerFileDialog(writeSafetensors(path("b"), experts(2)));
        LOUPE_VERIFY_CONTAINS(text("mapReadout"), "Worst layer: h.1, 31.6");
        clickCell({1, 2});
        QCOMPARE(m_driver->find<QTableView>("ranking").currentIndex().data(), "h.2.norm.weight");

        m_driver->find<QLineEdit>("filter").setText("h.1 experts.2");
        m_driver->settle();
        QCOMPARE(text("compareSummary"), "1 different, 14 hidden by the filter");
        m_driver->trigger("exportRanking");
        m_driver->answerFileDialog(path("table.csv"));
        const QByteArrayList lines = readFile(path("table.csv")).split('\n');
        QCOMPARE(lines.size(), 3);
        LOUPE_VERIFY_CONTAINS(lines[1], R"("h.1.experts.2.weight","different",0.70710678)");
    }

    void aMatrixShowsItsNormsAndRank() {
        writeFile(path("config.json"), R"({"head_dim": 2})");
        m_driver->open(writeSafetensors(path("a"), {{"q_proj.weight", {4, 2}, {3, 0, 0, 3, 0, 0, 0, 0}}}));
        m_driver->showTensor("q_proj.weight");
        m_driver->trigger("profile");
        QCOMPARE(text("deadRows"), "2 dead rows: 2, 3");
        LOUPE_VERIFY_CONTAINS(text("effectiveRank"), "Effective rank 2");
        const auto& heads = m_driver->find<SeriesPlot>("headNorms");
        QCOMPARE(heads.values(), std::vector<double>({std::sqrt(18), 0}));
        m_driver->click(heads, QPoint(heads.width() - 20, heads.height() / 2));
        QCOMPARE(m_driver->focus().cursor(), Index({2, 0}));
    }

    void aTokenLeadsToItsRowAndItsNeighbours() {
        writeFile(path("tokenizer.json"), R"({"model": {"vocab": {"cat": 0, "<b>": 1, "▁kitten": 2, "never": 3}}})");
        m_driver->open(writeSafetensors(path("a"), {{"wte.weight", {4, 3}, {1, 1, 0, 0, 0, 1, 1, 0.9F, 0, 0, 0, 0}}}));
        m_driver->showTensor("wte.weight");
        const auto firstListed = [&] { return m_driver->find<QTableView>("tokens").model()->index(0, 0).data(); };
        QCOMPARE(firstListed(), "never");
        m_driver->click(m_driver->find("tokenSearch"));
        m_driver->type("KIT");
        m_driver->key(Qt::Key_Return);
        QCOMPARE(text("tokenHeading"), "Nearest to ␣kitten");
        QCOMPARE(firstListed(), "cat");
        LOUPE_VERIFY_CONTAINS(text("readout"), "␣kitten");
    }

    void theInspectorOpensTheCodes() {
        m_driver->open(writeStored(path("a"), {{"up.weight", "I8", {2, 2}, std::vector<std::int8_t>{1, 2, 3, 4}},
                                               {"up.weight_scale", "F32", {2, 1}, std::vector{0.5F, 2.0F}}}));
        m_driver->showTensor("up.weight");
        Document* file = m_driver->focus().document();
        QCOMPARE(m_driver->focus().statistics()->mean, 3.875);
        m_driver->click(m_driver->find("part"));
        QCOMPARE(m_driver->focus().info()->dtype, "int8");
        QCOMPARE(m_driver->focus().statistics()->mean, 2.5);
        m_driver->focus().select(file);
        m_driver->settle();
        QCOMPARE(m_driver->window().documents().all().size(), 1U);
    }

    void anAdapterMergesWithItsOpenBase() {
        writeFile(path("adapter_config.json"), R"({"lora_alpha": 1})");
        m_driver->open(writeSafetensors(path("base"), {{"q.weight", {1, 1}, {10}}}));
        m_driver->open(
            writeSafetensors(path("adapter"), {{"q.lora_A.weight", {1, 1}, {2}}, {"q.lora_B.weight", {1, 1}, {3}}}));
        m_driver->trigger("loraMerge");
        QCOMPARE(m_driver->focus().document()->title(), "adapter (merged)");
        QCOMPARE(m_driver->focus().document()->measurement(0)->statistics.mean, 16);
        QVERIFY(m_driver->find<QTreeView>("tree").isExpanded(m_driver->find<QTreeView>("tree").currentIndex()));
        m_driver->trigger("close");
        QCOMPARE(m_driver->window().documents().all().size(), 2U);
        QCOMPARE(m_driver->notice(), "");
    }

    void anIndexIsGoneToAndItsValueCopied() {
        m_driver->open(writeSafetensors(path("a"), {counting("w", {30, 40})}));
        m_driver->showTensor("w");
        m_driver->trigger("goToIndex");
        auto& field = m_driver->find<QLineEdit>("index");
        field.setText("30, 2");
        QCOMPARE(text("indexProblem"), "Axis 0 goes from 0 to 29.");
        field.setText("[2, -1]");
        QTest::keyClick(&field, Qt::Key_Return);
        m_driver->settle();
        QCOMPARE(m_driver->focus().cursor(), Index({2, 39}));

        QContextMenuEvent request(QContextMenuEvent::Keyboard, {200, 200}, {200, 200});
        QApplication::sendEvent(&m_driver->find("heatmap"), &request);
        QVERIFY(m_driver->find("contextMenu").isVisible());
        m_driver->trigger("copyValue");
        QCOMPARE(QApplication::clipboard()->text(), "119.0");
    }

    void theConsoleAndManyFilesStayFolded() {
        for (const char* name : {"a", "b", "c"})
            m_driver->open(writeSafetensors(path(name), experts(1)));
        const auto& tree = m_driver->find<QTreeView>("tree");
        for (int row = 0; row < 3; ++row)
            QVERIFY(!tree.isExpanded(tree.model()->index(row, 0)));
        QVERIFY(!m_driver->find("consoleDock").isVisible());
        m_driver->trigger("unfoldConsole");
        QVERIFY(m_driver->find("consoleDock").isVisible());
    }
};

LOUPE_TEST(AnatomyViewsTest)
#include "anatomy_views_test.moc"
