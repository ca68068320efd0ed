#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/common/link_row.h"
#include "ui/lesson/lesson_panel.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

/// Opening, closing, reloading, and what the window remembers.
class WindowTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    QString write(const QString& name, std::int64_t length = 4) const {
        return writeSafetensors(m_folder.filePath(name), {counting("a", {length}), counting("b", {length})});
    }

private slots:
    void opensThroughTheDialog() {
        WindowDriver driver;
        QVERIFY(driver.find("openSample").isVisible());
        driver.key(Qt::Key_O, Qt::ControlModifier);
        driver.answerFileDialog(write("typed.safetensors"));
        QCOMPARE(driver.window().windowTitle(), "typed.safetensors – TensorLoupe");
    }

    void opensWhatTheFinderHandsIt() {
        WindowDriver driver;
        QFileOpenEvent event(write("handed.safetensors"));
        QApplication::sendEvent(QApplication::instance(), &event);
        driver.settle();
        QCOMPARE(driver.window().windowTitle(), "handed.safetensors – TensorLoupe");
    }

    void theAboutBoxListsTheLibraries() {
        WindowDriver driver;
        driver.window().findChild<QAction*>("about")->trigger();
        LOUPE_VERIFY_CONTAINS(driver.find<QMessageBox>({}).detailedText(), QString("Qt %1: LGPL").arg(QT_VERSION_STR));
    }

    void opensWhatIsDroppedAndNeverAsksToMoveIt() {
        WindowDriver driver;
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(write("one")), QUrl::fromLocalFile(write("größe #2"))});
        QDragEnterEvent enter({300, 300}, Qt::MoveAction | Qt::CopyAction, &data, Qt::LeftButton, Qt::ShiftModifier);
        QDropEvent drop({300, 300}, Qt::MoveAction | Qt::CopyAction, &data, Qt::LeftButton, Qt::ShiftModifier);
        QApplication::sendEvent(&driver.window(), &enter);
        QApplication::sendEvent(&driver.window(), &drop);
        driver.settle();
        QCOMPARE(drop.dropAction(), Qt::CopyAction);
        QCOMPARE(driver.focus().document()->title(), "größe #2");
        driver.key(Qt::Key_W, Qt::ControlModifier);
        QCOMPARE(driver.focus().document()->title(), "one");
        driver.key(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(driver.find("openSample").isVisible());
    }

    void aModelWithTheUsualNameIsKnownByItsRepository() {
        const QString snapshot = "models--some-lab--tiny-net/snapshots/0a1b";
        QVERIFY(QDir(m_folder.path()).mkpath(snapshot));
        write(snapshot + "/model.safetensors");
        WindowDriver driver;
        driver.open(m_folder.filePath(snapshot));
        QCOMPARE(driver.focus().document()->title(), "tiny-net/model.safetensors");
    }

    void aBadFileGetsOneMessageAndLosesNothing() {
        WindowDriver driver;
        driver.open(write("good"));
        driver.open(writeFile(m_folder.filePath("empty.pt"), {}));
        QCOMPARE(driver.notice(), m_folder.filePath("empty.pt") + ": the file is empty");
        QCOMPARE(driver.focus().document()->title(), "good");
        driver.click(driver.find("dismiss"));
        QCOMPARE(driver.notice(), QString());
    }

    void offersToReloadAChangedFile() {
        WindowDriver driver;
        driver.open(write("training"));
        driver.showTensor("b");
        write("training", 2);
        QVERIFY(eventually([&] { return !driver.notice().isEmpty(); }));
        driver.settle();
        LOUPE_VERIFY_CONTAINS(driver.notice(), "\"training\" was cut short");
        driver.click(driver.find("reloadOffer"));
        QCOMPARE(driver.notice(), QString());
        QCOMPARE(driver.window().documents().all().size(), 1);
        QCOMPARE(driver.focus().info()->name, "b");
        QCOMPARE(driver.focus().info()->elements, 2);
    }

    void aReloadThatComesTooSoonIsOfferedAgain() {
        WindowDriver driver;
        driver.open(write("half"));
        writeFile(m_folder.filePath("half"), {});
        driver.key(Qt::Key_F5);
        LOUPE_VERIFY_CONTAINS(driver.notice(), "the file is empty");
        write("half", 9);
        driver.click(driver.find("reloadOffer"));
        QCOMPARE(driver.focus().document()->listing().tensors[0].elements, 9);
    }

    void aStoppedScanCanBeResumed() {
        WindowDriver driver;
        DocumentList& documents = driver.window().documents();
        connect(&documents, &DocumentList::opened, &documents, &DocumentList::cancelWork);
        driver.open(write("stopped"));
        const auto& row = driver.find<LinkRow>("scanFinding");
        QCOMPARE(row.accessibleName(), "Resume the scan");
        driver.click(row);
        QCOMPARE(driver.focus().document()->measuredCount(), 2);
        QCOMPARE(row.accessibleName(), "No faults and no warnings");
    }

    void remembersRecentFilesThemeAndLayout() {
        const QString settings = m_folder.filePath("settings.ini");
        {
            WindowDriver first({}, settings);
            first.open(write("remembered"));
            first.window().findChild<QAction*>("darkTheme")->trigger();
            first.window().workbench().addDockWidget(Qt::RightDockWidgetArea, &first.find<QDockWidget>("tensorsDock"));
            QVERIFY(first.window().close());
        }
        theme().apply(ThemeChoice::Light);
        WindowDriver second(Preferences::read(settings), settings);
        QVERIFY(theme().dark && second.window().grab().toImage().pixelColor(5, 300).lightness() < 64);
        second.click(second.find("recentFile"));
        second.showTensor("a");
        Workbench& workbench = second.window().workbench();
        QCOMPARE(workbench.dockWidgetArea(&second.find<QDockWidget>("tensorsDock")), Qt::RightDockWidgetArea);
        QVERIFY(second.find("inspector").isVisible());
        second.window().findChild<QAction*>("resetLayout")->trigger();
        QCOMPARE(workbench.dockWidgetArea(&second.find<QDockWidget>("tensorsDock")), Qt::LeftDockWidgetArea);
    }

    void codeThatIsPastedAnywhereWaitsInTheConsole() {
        WindowDriver driver;
        QApplication::clipboard()->setText("a = np.ones(3)\nb = a[1:]\n");
        driver.key(Qt::Key_V, Qt::ControlModifier);
        QCOMPARE(driver.notice(), QString());
        driver.key(Qt::Key_Return);
        QCOMPARE(driver.focus().document()->listing().tensors.size(), 2);
    }

    void aLoneTensorIsShownUnlessItsFileIsMostlyWasted() {
        WindowDriver driver;
        const QString wasteful = m_folder.filePath("wasteful.pt");
        driver.window().console().run(QString("torch.save(torch.ones(9999)[:3], '%1')").arg(wasteful));
        driver.open(fixture("formats/fortran.npy"));
        QCOMPARE(driver.window().workbench().tab(), Workbench::Tab::Tensor);
        driver.open(wasteful);
        QCOMPARE(driver.window().workbench().tab(), Workbench::Tab::Overview);
    }

    void aPresentersRemoteTurnsALesson() {
        WindowDriver driver;
        driver.window().openLesson(QString::fromStdString(bundledLessons().front()->name));
        driver.settle();
        const QAction& back = *driver.window().workbench().lessonPanel().pageActions().back();
        driver.key(Qt::Key_PageDown);
        QVERIFY(back.isEnabled());
        driver.key(Qt::Key_PageUp);
        QVERIFY(!back.isEnabled());
    }

    void opensSettingsOfVersion1() {
        const Preferences preferences = Preferences::read(fixture("settings/version-1.ini"));
        QCOMPARE(preferences.theme, ThemeChoice::Dark);
        QCOMPARE(preferences.recentFiles, QStringList({"/models/größe, 2.pt", "/models/model.safetensors"}));
        WindowDriver driver(preferences);
        QCOMPARE(driver.window().height(), 560);
        driver.open(write("any"));
        driver.showTensor("a");
        QCOMPARE(driver.window().workbench().dockWidgetArea(&driver.find<QDockWidget>("tensorsDock")),
                 Qt::RightDockWidgetArea);
        QVERIFY(!driver.find("inspector").isVisible());
    }

    void damagedSettingsGiveTheDefaults() {
        const Preferences preferences =
            Preferences::read(writeFile(m_folder.filePath("bad.ini"), "theme=\xff\n[window]\ndocks=7"));
        QCOMPARE(preferences.theme, ThemeChoice::System);
        WindowDriver driver(preferences);
        driver.open(write("any"));
        QVERIFY(driver.find("tree").isVisible());
    }

    void theTreeKeepsItsWidthAcrossRestarts() {
        const QString settings = m_folder.filePath("restarts.ini");
        for (int launch = 0; launch < 5; ++launch) {
            WindowDriver driver(Preferences::read(settings), settings);
            driver.window().resize(1366, 768);
            driver.settle();
            if (launch != 2) { // That one only sees the start page.
                driver.open(write("any"));
                auto& dock = driver.find<QDockWidget>("tensorsDock");
                if (launch == 0 || launch == 3) {
                    QVERIFY(launch == 0 || dock.width() == 333);
                    driver.window().workbench().resizeDocks({&dock}, {launch == 0 ? 333 : 79}, Qt::Horizontal);
                    driver.settle();
                } else {
                    QVERIFY2(launch == 1 ? dock.width() == 333 : dock.width() > 200,
                             qPrintable(QString::number(dock.width())));
                }
            }
            QVERIFY(driver.window().close());
        }
    }

    void twoWindowsKeepEachOthersHistoryAndRecentFiles() {
        const QString settings = m_folder.filePath("two.ini");
        WindowDriver first({}, settings);
        WindowDriver second({}, settings);
        for (WindowDriver* driver : {&first, &second}) {
            const QString name = driver == &first ? "first" : "second";
            driver->open(write(name));
            auto& input = driver->find<QPlainTextEdit>("codeInput");
            input.setPlainText(name + " = 1");
            QTest::keyClick(&input, Qt::Key_Return);
            driver->settle();
            driver->window().workspace().save(m_folder.filePath(name + ".loupe"));
            driver->settle();
        }
        QVERIFY(second.window().close() && first.window().close());
        QCOMPARE(Preferences::read(settings).history, QStringList({"first = 1", "second = 1"}));
        QCOMPARE(Preferences::read(settings).recentFiles.size(), 4);
    }
};

LOUPE_TEST(WindowTest)
#include "window_test.moc"
