#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/history/timeline_plot.h"
#include "ui/window/workbench.h"

using namespace loupe;
using namespace loupe::testing;

/// Stepping, saving, reopening and recovering.
class WorkspaceTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_driver;
    QTemporaryDir m_folder;

    MainWindow& window() const { return m_driver->window(); }
    QString text(const char* label) const { return m_driver->find<QLabel>(label).text(); }
    double largest() const { return toDouble(m_driver->focus().statistics()->max); }

    void run(const QString& code) const {
        window().console().run(code);
        m_driver->settle();
    }

    void answer(QMessageBox::StandardButton button) const {
        m_driver->find<QMessageBox>({}).button(button)->click();
        m_driver->settle();
    }

    void reopen(const QString& path) {
        m_driver = std::make_unique<WindowDriver>();
        window().open(path);
        m_driver->settle();
    }

private slots:
    void init() { m_driver = std::make_unique<WindowDriver>(); }
    void cleanup() { m_driver.reset(); }

    void everyPanelFollowsAScriptThatIsSteppedThrough() {
        window().runScript(writeFile(m_folder.filePath("s.py"), "a = np.ones(4)\na *= 3\na *= 5\nb = a.copy()"), true);
        m_driver->settle();
        QCOMPARE(text("historyPosition"), "Step 0 of 4");
        m_driver->key(Qt::Key_F8);
        m_driver->showTensor("a");
        m_driver->key(Qt::Key_F8);
        QCOMPARE(largest(), 3);
        const auto& timeline = m_driver->find<TimelinePlot>("timeline");
        m_driver->click(timeline, timeline.columnOf(3).center().toPoint());
        QCOMPARE(largest(), 15);
        QCOMPARE(text("historyCode"), "b = a.copy()");
        m_driver->click(m_driver->find("undo"));
        QCOMPARE(m_driver->focus().document()->listing().tensors.size(), 1);

        m_driver->key(Qt::Key_J, Qt::ControlModifier);
        m_driver->key(Qt::Key_Z, Qt::ControlModifier); // The empty prompt has nothing of its own to undo.
        QCOMPARE(largest(), 3);
        QVERIFY(m_driver->find<QPlainTextEdit>("transcript").toPlainText().endsWith("Undone: a *= 5"));
    }

    void openingAndClosingAreStatementsButNoWorkToLose() {
        const QString path = writeSafetensors(m_folder.filePath("o.safetensors"), {counting("w", {3})});
        m_driver->open(path);
        QCOMPARE(m_driver->find<QPlainTextEdit>("transcript").toPlainText(), ">>> loupe.open(\"" + path + "\")");
        m_driver->key(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(window().documents().all().empty());
        m_driver->key(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(m_driver->focus().document()->address(), path);
        QVERIFY(window().close());
    }

    void savesAndReopensWithItsView() {
        m_driver->open(writeSafetensors(m_folder.filePath("m.safetensors"), {counting("v", {2}), counting("w", {3})}));
        run("w *= 4");
        m_driver->showTensor("w");
        QVERIFY(window().isWindowModified());
        m_driver->key(Qt::Key_S, Qt::ControlModifier);
        m_driver->answerFileDialog(m_folder.filePath("saved"));
        QVERIFY(!window().isWindowModified());
        m_driver->key(Qt::Key_F7);
        QVERIFY(window().isWindowModified());

        reopen(m_folder.filePath("saved.loupe"));
        QCOMPARE(window().windowTitle(), "m.safetensors – saved.loupe – TensorLoupe");
        QCOMPARE(window().workbench().tab(), Workbench::Tab::Tensor);
        QCOMPARE(largest(), 8);

        QVERIFY(QFile::rename(m_folder.filePath("m.safetensors"), m_folder.filePath("moved.safetensors")));
        reopen(m_folder.filePath("saved.loupe"));
        LOUPE_VERIFY_CONTAINS(text("notice"), "m.safetensors has moved");
        m_driver->click(m_driver->find("locateOffer"));
        m_driver->answerFileDialog(m_folder.filePath("moved.safetensors"));
        QVERIFY(window().documents().fileAt(m_folder.filePath("moved.safetensors")) && window().isWindowModified());
        QCOMPARE(window().console().position(), 2);
    }

    void aReplayAsksBeforeItWrites() {
        reopen(writeFile(
            m_folder.filePath("w.loupe"),
            R"json({"format": "tensorloupe-workspace", "version": 1, "steps": [{"code": "np.save('out', [1])"}]})json"));
        LOUPE_VERIFY_CONTAINS(text("notice"), m_folder.filePath("out.npy"));
        QVERIFY(!QFile::exists(m_folder.filePath("out.npy")));
        m_driver->click(m_driver->find("writeOffer"));
        QVERIFY(QFile::exists(m_folder.filePath("out.npy")));
    }

    void closingAsksFirstAndAFailedSaveKeepsTheWindow() {
        run("a = np.ones(2)");
        QVERIFY(!window().close());
        answer(QMessageBox::Cancel);
        QVERIFY(window().isVisible());
        bool went = false;
        window().workspace().save(m_folder.filePath("absent/a.loupe"), [&] { went = true; });
        m_driver->settle();
        LOUPE_VERIFY_CONTAINS(text("notice"), "a.loupe");
        QVERIFY(!went && window().isWindowModified());

        window().close();
        answer(QMessageBox::Save);
        m_driver->answerFileDialog(m_folder.filePath("closed.loupe"));
        LOUPE_VERIFY_CONTAINS(readFile(m_folder.filePath("closed.loupe")), "np.ones(2)");
        QVERIFY(!window().isVisible());
    }

    void aNewWorkspaceStartsEmpty() {
        m_driver->open(fixture("formats/views.pt"));
        run("a = np.ones(2)");
        m_driver->key(Qt::Key_N, Qt::ControlModifier);
        answer(QMessageBox::Discard);
        QVERIFY(window().documents().all().empty() && window().console().steps().empty() &&
                m_driver->find("openSample").isVisible());
    }

    void workSurvivesAKill() {
        const QTemporaryDir home;
        const QString settings = home.filePath("tensorloupe/settings.ini");
        const QDir copies(home.filePath("tensorloupe/recovery"));
        const auto kept = [&] { return QDir(copies.path()).entryList({"*.loupe"}, QDir::Files); };
        QProcess process;
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("XDG_CONFIG_HOME", home.path());
        process.setProcessEnvironment(environment);
        process.start(
            QCoreApplication::applicationDirPath() + "/../bin/tensorloupe",
            {"--script", writeFile(m_folder.filePath("k.py"), "a = np.ones(3)\na[1] = 42\nwhile True: pass")});
        QVERIFY(
            eventually([&] { return !kept().isEmpty() && readFile(copies.filePath(kept().first())).contains("42"); }));

        m_driver = std::make_unique<WindowDriver>(Preferences(), settings);
        m_driver->settle();
        QVERIFY2(!m_driver->find("banner").isVisible(), "the work of a window that is still open was offered");
        process.kill();
        QVERIFY(process.waitForFinished());

        m_driver = std::make_unique<WindowDriver>(Preferences(), settings);
        m_driver->settle();
        const QStringList abandoned = kept();
        m_driver->click(m_driver->find("recoverOffer"));
        m_driver->showTensor("a");
        QCOMPARE(largest(), 42);
        QVERIFY(window().isWindowModified() && kept().size() == 1 && kept() != abandoned);
        window().close();
        answer(QMessageBox::Discard);
        QVERIFY(!window().isVisible() && kept().isEmpty());
        m_driver.reset();
    }

    void stepsThatWaitForAFileSurviveOpeningItOrAnyOther() {
        const QString saved = m_folder.filePath("waits.loupe");
        const QString data =
            writeSafetensors(m_folder.filePath("data.safetensors"), {counting("v", {2}), counting("w", {3})});
        m_driver->open(data);
        run("w *= 4");
        m_driver->showTensor("w");
        window().workspace().save(saved);
        m_driver->settle();
        QVERIFY(QFile::rename(data, m_folder.filePath("elsewhere.safetensors")));

        reopen(saved);
        m_driver->open(fixture("formats/fortran.npy"));
        run("other = np.ones(1)");
        m_driver->key(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(!window().isWindowModified());
        reopen(saved);
        LOUPE_VERIFY_CONTAINS(m_driver->notice(), "data.safetensors has moved");
        m_driver->key(Qt::Key_O, Qt::ControlModifier);
        m_driver->answerFileDialog(m_folder.filePath("elsewhere.safetensors"));
        QCOMPARE(m_driver->notice(), QString());
        QCOMPARE(window().console().position(), 4);
        m_driver->focus().select(window().documents().fileAt(m_folder.filePath("elsewhere.safetensors")));
        m_driver->showTensor("w");
        QCOMPARE(largest(), 8);
    }

    void aSaveDoesNotOverwriteAnotherWindows() {
        const QString path = m_folder.filePath("shared.loupe");
        run("a = np.ones(1)");
        window().workspace().save(path);
        window().workspace().save(path);
        m_driver->settle();
        QCOMPARE(m_driver->notice(), QString());
        {
            WindowDriver other;
            other.window().open(path);
            other.window().console().run("theirs = 1");
            other.settle();
            other.trigger("saveWorkspace");
        }
        run("ours = 1");
        m_driver->trigger("saveWorkspace");
        LOUPE_VERIFY_CONTAINS(m_driver->notice(), "another window");
        QVERIFY(readFile(path).contains("theirs") && window().isWindowModified());
        m_driver->click(m_driver->find("replaceOffer"));
        QVERIFY(readFile(path).contains("ours") && !window().isWindowModified() && m_driver->notice().isEmpty());
    }

    void quittingDuringASaveAsksAndCanWait() {
        m_driver->open(writeSafetensors(m_folder.filePath("large.safetensors"), {counting("w", {300})}));
        window().documents().save(*m_driver->focus().document(), {}, m_folder.filePath("stopped.npy"));
        window().documents().cancelWork();
        LOUPE_VERIFY_CONTAINS(m_driver->notice(), "stopped.npy was stopped");
        window().documents().save(*m_driver->focus().document(), {}, m_folder.filePath("waited.npy"));
        QVERIFY(!window().close()); // Its reply cannot have come, since no event has been handled.
        answer(QMessageBox::Save);
        QVERIFY(eventually([&] { return !window().isVisible(); }));
        QVERIFY(QFile::exists(m_folder.filePath("waited.npy")));
    }

    void theComparedPairAndRowAreSaved() {
        for (const char* name : {"one", "two", "three"}) {
            QVERIFY(QDir(m_folder.path()).mkdir(name));
            m_driver->open(
                writeSafetensors(m_folder.filePath(name) + "/weights", {counting("a", {2}), counting("b", {3})}));
        }
        m_driver->trigger("compareTab");
        auto& side = m_driver->find<QComboBox>("sideB");
        side.setCurrentIndex(2);
        emit side.activated(2);
        m_driver->settle();
        m_driver->find<QTableView>("ranking").selectRow(1);
        window().workspace().save(m_folder.filePath("compared.loupe"));
        m_driver->settle();

        reopen(m_folder.filePath("compared.loupe"));
        QCOMPARE(m_driver->find<QComboBox>("sideB").currentIndex(), 2);
        QCOMPARE(m_driver->find<QTableView>("ranking").currentIndex().siblingAtColumn(0).data(), "b");
        QCOMPARE(m_driver->focus().document()->address(), m_folder.filePath("three/weights"));
    }
};

LOUPE_TEST(WorkspaceTest)
#include "workspace_test.moc"

#include <QComboBox>
#include <QTableView>
