#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/tensor/plane_plot.h"

#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

/// The Compare panel, and the other ways in and out of the window.
class CompareTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    static QString cell(const WindowDriver& driver, int row, int column) {
        return driver.find<QTableView>("ranking").model()->index(row, column).data().toString();
    }

    static QString text(const WindowDriver& driver, const char* label) { return driver.find<QLabel>(label).text(); }

    static void trigger(WindowDriver& driver, const char* action) { driver.trigger(action); }

    static void accept(WindowDriver& driver, const char* field) {
        qobject_cast<QDialog*>(driver.find(field).window())->accept();
        driver.settle();
    }

private slots:
    void twoFilesAreRankedAndTheWorstElementIsOneClickAway() {
        NamedValues tuned = counting("module.w", {200, 300});
        tuned.values[150 * 300 + 7] = -1;
        WindowDriver driver;
        driver.open(writeSafetensors(m_folder.filePath("a"),
                                     {counting("same", {4}), counting("w", {200, 300}), counting("old", {2})}));
        trigger(driver, "compareTab");
        LOUPE_VERIFY_CONTAINS(text(driver, "compareMessage"), "Open two files");
        driver.open(writeSafetensors(m_folder.filePath("b"), {counting("same", {4}), tuned, counting("new", {2})}));
        QCOMPARE(text(driver, "compareSummary"), "1 different, 1 only in A, 1 only in B, 1 equal");
        QCOMPARE(cell(driver, 0, 0) + ' ' + cell(driver, 0, 6), "w by prefix: module.w");

        trigger(driver, "goToWorst");
        QCOMPARE(text(driver, "pairReadout").simplified(), "[150, 7] A: 45007.0 B: -1.0 B − A: -45008.0");
        const QList<PlanePlot*> plots = driver.find("pairReadout").parentWidget()->findChildren<PlanePlot*>();
        QCOMPARE(plots.size(), 3);
        driver.turnWheel(*plots[0], plots[0]->planeViewport().frame().center(), -3);
        driver.settle();
        for (const PlanePlot* plot : plots) {
            QCOMPARE(plot->planeViewport().cell(), plots[0]->planeViewport().cell());
            QVERIFY(plot->planeViewport().rows().contains(150) && plot->planeViewport().rows().size() < 50);
            QVERIFY(plot->isSharp());
        }

        driver.click(driver.find("nameRules"));
        driver.type("old=new");
        driver.key(Qt::Key_Return);
        QCOMPARE(text(driver, "compareSummary"), "1 different, 2 equal");
        trigger(driver, "close");
        LOUPE_VERIFY_CONTAINS(text(driver, "compareMessage"), "Open two files");
    }

    void twoVariablesAreComparedAgainAfterAStatement() {
        WindowDriver driver;
        driver.window().console().run("a = torch.tensor(2.0)\nb = a.clone()");
        driver.settle();
        trigger(driver, "compareTab");
        QCOMPARE(text(driver, "compareSummary"), "1 equal");
        driver.window().console().run("b += 1");
        driver.settle();
        QCOMPARE(cell(driver, 0, 2), "50 %");
        trigger(driver, "swapSides");
        QCOMPARE(cell(driver, 0, 2), "33.3 %");
    }

    void aQuantizedTensorHasMapsOfItsBlocks() {
        NamedValues original = counting("mxfp4", {1, 32});
        WindowDriver driver;
        driver.open(writeSafetensors(m_folder.filePath("original"), {original}));
        driver.open(fixture("formats/blocks.gguf"));
        trigger(driver, "compareTab");
        driver.choose("errorMap", "Share of each block zeroed");
        trigger(driver, "goToWorst");
        const double zeroed = text(driver, "pairReadout").section("zeroed: ", 1).toDouble();
        QVERIFY(zeroed > 0);
        QCOMPARE(cell(driver, 0, 5), QString("%1 %").arg(qRound(100 * zeroed)));
    }

    void aPastedTableIsSavedWithItsColumnNames() {
        WindowDriver driver;
        QApplication::clipboard()->setText("step\tloss\r\n1\t0,5\r\n2\t0,25\r\n3\t0,1\r\n");
        driver.key(Qt::Key_V, Qt::ControlModifier);
        QCOMPARE(driver.focus().info()->columnNames, (std::vector<std::string>{"step", "loss"}));
        trigger(driver, "saveTensor");
        driver.find<QLineEdit>("savedSlice").setText(":2");
        accept(driver, "savedSlice");
        driver.answerFileDialog(m_folder.filePath("saved.csv"));
        QCOMPARE(readFile(m_folder.filePath("saved.csv")), "\"step\",\"loss\"\n1.0,0.5\n2.0,0.25\n");
        trigger(driver, "close");
        QVERIFY(!driver.window().documents().find({CollectionKind::Table, "table"}));
        driver.window().console().perform(command::Travel{-1});
        driver.settle();
        QVERIFY(driver.window().documents().find({CollectionKind::Table, "table"}));
    }

    void aFileOfNoFormatIsOfferedAsRawBytes() {
        WindowDriver driver;
        driver.open(writeFile(m_folder.filePath("dump"), QByteArray("\7\0\1\0\2\0\3\0\4\0\5\0\6\0\7\0\10", 17)));
        driver.click(driver.find("rawOffer"));
        LOUPE_VERIFY_CONTAINS(text(driver, "rawVerdict"), "do not divide");
        driver.find<QComboBox>("rawType").setCurrentText("int16");
        driver.find<QComboBox>("rawByteOrder").setCurrentIndex(1);
        driver.find<QLineEdit>("rawOffset").setText("1");
        driver.find<QLineEdit>("rawShape").setText("2, -1");
        driver.settle();
        QCOMPARE(text(driver, "rawVerdict"), "Shape: 2 × 4\nFirst values: 1, 2, 3, 4, 5");
        accept(driver, "rawShape");
        QCOMPARE(driver.focus().info()->name, "raw");
        QCOMPARE(driver.focus().statistics()->mean, 4.5);
    }
};

LOUPE_TEST(CompareTest)
#include "compare_test.moc"
