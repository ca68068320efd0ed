#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/common/fact_list.h"
#include "ui/common/link_row.h"
#include "ui/overview/overview_model.h"
#include "ui/tree/tree_model.h"
#include "ui/window/workbench.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QTableView>
#include <QTemporaryDir>
#include <QTreeView>

using namespace loupe;
using namespace loupe::testing;

/// The tree, the Overview and the Inspector, on the bundled sample.
class OverviewTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_driver;

    QTableView& table() const { return m_driver->find<QTableView>("overviewTable"); }
    QTreeView& tree() const { return m_driver->find<QTreeView>("tree"); }
    QString cell(int row, int column) const { return table().model()->index(row, column).data().toString(); }
    std::string focused() const { return m_driver->focus().info() ? m_driver->focus().info()->name : ""; }

    QMap<QString, LinkRow*> links(const char* name) const {
        QMap<QString, LinkRow*> shown;
        for (LinkRow* row : m_driver->window().findChildren<LinkRow*>(name))
            if (row->isVisible())
                shown[row->accessibleName()] = row;
        return shown;
    }

    QModelIndex item(const QStringList& labels) const {
        QModelIndex index = tree().model()->index(0, 0);
        for (const QString& label : labels)
            index = tree()
                        .model()
                        ->match(tree().model()->index(0, 0, index), Qt::DisplayRole, label, 1, Qt::MatchExactly)
                        .value(0);
        return index;
    }

    QString fact(const QString& name) const {
        QString value;
        for (const FactList* list : m_driver->window().findChildren<FactList*>())
            value += list->isVisible() ? list->valueOf(name) : QString();
        return value;
    }

private slots:
    void init() {
        m_driver = std::make_unique<WindowDriver>();
        new QAbstractItemModelTester(tree().model(), &tree());
        new QAbstractItemModelTester(table().model(), &table());
        m_driver->click(m_driver->find("openSample"));
    }

    void cleanup() { m_driver.reset(); }

    void theSampleShowsOffEachFinding() {
        QCOMPARE(links("finding").keys(),
                 QStringList({"1 tensor cannot be read", "1 tensor has outliers", "1 tensor holds NaN",
                              "1 tensor holds infinities", "2 tensors are tied", "2 tensors overlap",
                              "65.4 kB are used by no tensor"}));
        QCOMPARE(m_driver->find<QTableView>("otherValues").model()->index(0, 0).data(), "epoch");
    }

    void oneClickOnAFindingReachesTheNan() {
        m_driver->click(*links("finding").value("1 tensor holds NaN"));
        QCOMPARE(focused(), "model.blocks.1.mlp.down.weight");
        QCOMPARE(m_driver->window().workbench().tab(), Workbench::Tab::Tensor);
        QCOMPARE(m_driver->find<QLabel>("readout").text(), "[37, 101] = nan");
        QCOMPARE(fact("NaN"), "1 (<0.1 %)");
    }

    void aFindingNarrowsTheTableAndTheInspectorLinksTheTie() {
        m_driver->click(*links("finding").value("2 tensors are tied"));
        QCOMPARE(table().model()->rowCount(), 2);
        QCOMPARE(focused(), "model.embed.tokens");
        QCOMPARE(fact("Strides"), "[192, 2] bytes");
        QCOMPARE(links("relative").keys(), QStringList{"model.head.weight"});
        m_driver->click(*links("relative").first());
        QCOMPARE(focused(), "model.head.weight");
        m_driver->click(m_driver->find("showAll"));
        QCOMPARE(table().model()->rowCount(), 25);
    }

    void sortsByOutlierScoreAndOpensARow() {
        const QHeaderView& header = *table().horizontalHeader();
        const QPoint section(header.sectionViewportPosition(OverviewModel::Outlier) + 20, 8);
        m_driver->click(*header.viewport(), section);
        m_driver->click(*header.viewport(), section);
        QCOMPARE(cell(0, OverviewModel::Name), "model.blocks.0.mlp.up.weight");
        QCOMPARE(cell(0, OverviewModel::Maximum), "2.5");
        QCOMPARE(cell(24, OverviewModel::Name), "teacher");
        m_driver->doubleClick(*table().viewport(), table().visualRect(table().model()->index(0, 0)).center());
        QCOMPARE(m_driver->find<QLabel>("sliceTitle").text(), "model.blocks.0.mlp.up.weight[:, :]");
        QCOMPARE(m_driver->window().workbench().tab(), Workbench::Tab::Tensor);
    }

    void aFindingBubblesUpTheTree() {
        const auto severity = [&](const QStringList& labels) {
            return static_cast<Severity>(item(labels).data(TreeModel::SeverityRole).toInt());
        };
        QCOMPARE(severity({"model"}), Severity::Fault);
        QCOMPARE(severity({"model", "blocks", "0"}), Severity::Note);
        QCOMPARE(severity({"model", "stem"}), Severity::None);
    }

    void theTreeIsWorkedByMouseAndKeys() {
        m_driver->click(tree(), item({"history", "last_batch"}));
        QCOMPARE(fact("Unused"), "65.4 kB, by any tensor");
        m_driver->key(Qt::Key_Down);
        QCOMPARE(focused(), "history.loss");
        m_driver->click(tree(), item({}));
        QCOMPARE(m_driver->window().workbench().tab(), Workbench::Tab::Overview);
    }

    void theFilterKeepsNamesWithEveryWord() {
        m_driver->key(Qt::Key_F, Qt::ControlModifier);
        m_driver->type("UP 1*weight");
        QCOMPARE(tree().model()->rowCount(item({})), 1);
        QVERIFY(item({"model.blocks.1.mlp.up.weight"}).isValid());
    }

    void anUndecodableTensorSaysWhy() {
        m_driver->showTensor("teacher");
        LOUPE_VERIFY_CONTAINS(m_driver->find<QLabel>("tensorMessage").text(), "meta tensor");
        QVERIFY(m_driver->find("inspectorProblem").isVisible());
    }

    void aNameStaysText() {
        const QTemporaryDir folder;
        const QString name = "=<b>x</b>&";
        m_driver->open(
            writeSafetensors(folder.filePath("<i>odd"), {counting(name.toStdString(), {2}), counting("z", {2})}));
        QVERIFY(links("scanFinding").contains("No faults and no warnings"));
        m_driver->click(table(), table().model()->index(0, 0));
        m_driver->key(Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->text().startsWith('\'' + name + '\t'));
        LOUPE_VERIFY_CONTAINS(table().model()->index(0, 0).data(Qt::ToolTipRole).toString(), "&lt;b&gt;");
        for (const QLabel* label : m_driver->window().findChildren<QLabel*>())
            QVERIFY(!label->text().contains('<') || label->textFormat() == Qt::PlainText);
    }

    void warningsWithholdTheTickAndLeadToTheirPlace() {
        const QTemporaryDir folder;
        std::vector<NamedValues> model = {counting("0.weight", {64, 64}), counting("1.weight", {64, 64}),
                                          counting("2.weight", {64, 64})};
        std::fill_n(model[2].values.begin() + 130, 1500, 0);
        m_driver->open(writeSafetensors(folder.filePath("model.safetensors"), model));
        QCOMPARE(links("finding").keys(),
                 QStringList({"1 tensor is a copy of another layer's", "1 tensor is blank, or has a hole"}));
        QVERIFY(links("scanFinding").isEmpty());
        m_driver->click(*links("finding").last());
        QCOMPARE(m_driver->find<QLabel>("readout").text(), "[2, 2] = 0.0");
        QCOMPARE(m_driver->find<QLabel>("inspectorFindings").text(), "1,500 zeros in a row, the first at [2,\u00a02].");
    }

    void whatWasNotReadWithholdsTheTick() {
        const QTemporaryDir folder;
        const QString model =
            writeSafetensors(folder.filePath("model.safetensors"), {counting("a", {3}), counting("b", {3})});
        const QString optimizer = writeFile(folder.filePath("optimizer.pt"), readFile(model) + QByteArray(99, 'x'));
        m_driver->open(folder.path());
        QCOMPARE(links("scanFinding").first()->accessibleDescription(), "in what was read");
        m_driver->click(*links("neighbours").value("Open 1 more file of the folder"));
        QCOMPARE(m_driver->focus().document()->address(), optimizer);
        QVERIFY(links("scanFinding").isEmpty() && links("caveat").contains("Not read"));
    }
};

LOUPE_TEST(OverviewTest)
#include "overview_test.moc"
