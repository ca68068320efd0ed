#include "tests/support/checks.h"
#include "tests/support/window_driver.h"
#include "ui/storage/diagram_text.h"
#include "ui/storage/diagram_view.h"

#include <QDialog>
#include <QLabel>
#include <QMenu>
#include <QTableWidget>
#include <QToolButton>

using namespace loupe;
using namespace loupe::testing;

class BackendTest : public QObject {
    Q_OBJECT

    static void run(WindowDriver& driver, const QString& code) {
        driver.window().console().run(code);
        driver.settle();
    }

    static QMenu& openedMenu(WindowDriver& driver) {
        auto& menu = driver.find<QMenu>("backendMenu");
        menu.popup({});
        driver.settle();
        menu.close();
        return menu;
    }

private slots:
    void aDeviceIsPickedAndTheStoragePanelShowsWhereBytesAre() {
        WindowDriver driver;
        const QToolButton& button = driver.find<QToolButton>("backendButton");
        QCOMPARE(button.text(), "Back end: Automatic");
        openedMenu(driver).findChild<QAction*>("vulkan:0")->trigger();
        run(driver, "a = np.array([1.0, 2.0])\nb = a * 2");
        QCOMPARE(button.text(), "Back end: Vulkan");
        driver.key(Qt::Key_3, Qt::AltModifier);
        const auto textOf = [&](std::size_t number) {
            const Diagram::Card& card = driver.find<DiagramView>("diagram").diagram().cards.at(number);
            return DiagramText::caption(card) + " | " + DiagramText::transfers(card);
        };
        QCOMPARE(textOf(0), "Storage: 2 elements, 16 B in memory and on the device | ↑ 1 upload, 16 B");
        QCOMPARE(textOf(1), "Storage: 2 elements, 16 B on the device | ");
        run(driver, "b.tolist()");
        QCOMPARE(textOf(1), "Storage: 2 elements, 16 B on the device | ↓ 1 download, 16 B");
        driver.window().console().perform(command::Travel{0, true});
        driver.settle();
        QCOMPARE(button.text(), "Back end: Automatic");
    }

    void theComparisonListsEachOp() {
        WindowDriver driver;
        run(driver, "a = torch.arange(1.0, 2000.0)\nb = a.log()");
        driver.trigger("compareBackends");
        const auto& table = driver.find<QTableWidget>("comparisonTable");
        QVERIFY(table.rowCount() == 2 && table.item(1, 2)->text() == "b = a.log()");
        LOUPE_VERIFY_CONTAINS(driver.find<QLabel>("comparisonSummary").text(), "The largest error is that of log");
    }

    void withoutADriverItSaysSoAndUsesTheCpu() {
        qputenv("VK_ICD_FILENAMES", "absent.json");
        WindowDriver driver;
        QVERIFY(std::ranges::any_of(openedMenu(driver).actions(), [](const QAction* each) {
            return each->isVisible() && each->text() == "No Vulkan: no Vulkan driver is installed";
        }));
        run(driver, "loupe.use_backend('vulkan')\na = np.ones(2) + 1");
        QCOMPARE(driver.find<QToolButton>("backendButton").text(), "Back end: CPU");
        driver.trigger("compareBackends");
        LOUPE_VERIFY_CONTAINS(driver.find<QLabel>("comparisonSummary").text(), "no Vulkan driver is installed");
        qunsetenv("VK_ICD_FILENAMES");
    }
};

LOUPE_TEST(BackendTest)
#include "backend_test.moc"
