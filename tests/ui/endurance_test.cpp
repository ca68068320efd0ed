#include "tests/support/checks.h"
#include "tests/support/random_user.h"
#include "tests/support/sample_files.h"
#include "ui/window/workbench.h"

#include <QPixmapCache>
#include <QTemporaryDir>

#include <csignal>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>
#endif

using namespace loupe;
using namespace loupe::testing;

/// Whatever happens to the files and the disk, and whatever the user does, nothing crashes, hangs or is lost.
class EnduranceTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_driver;

    MainWindow& window() const { return m_driver->window(); }
    QString path(const QString& name) const { return m_folder->filePath(name); }

    void run(const QString& code) const {
        window().console().perform(command::Run{code.toStdString(), script::Language::Python});
        m_driver->settle();
    }

    QString largestOf(const std::string& tensor) const {
        m_driver->showTensor(tensor);
        return m_driver->focus().statistics() ? QString::number(toDouble(m_driver->focus().statistics()->max)) : "none";
    }

    /// A terabyte of holes, so that its scan cannot end before the test does.
    void startEndlessScan() const {
        QFile file(writeFile(path("endless.npy"),
                             npyHeader("{'descr': '<f4', 'fortran_order': False, 'shape': (524288, 524288)}")));
        if (!file.resize(file.size() + (qint64{1} << 40)))
            QSKIP("this file system has no sparse files of that size");
        window().open(file.fileName());
        QVERIFY(eventually([&] { return m_driver->focus().info() && m_driver->find("heatmap").isVisible(); }));
        QCOMPARE(m_driver->focus().document()->measuredCount(), 0);
    }

private slots:
    void init() {
        m_folder = std::make_unique<QTemporaryDir>();
        m_driver = std::make_unique<WindowDriver>();
    }

    void cleanup() { m_driver.reset(); }

    void aFileChangesWhileItIsOpen_data() {
        QTest::addColumn<int>("keptBytes"); // All if -1, and with -2 no file.
        QTest::newRow("overwritten") << -1;
        QTest::newRow("cut") << 1000;
        QTest::newRow("emptied") << 0;
        QTest::newRow("deleted") << -2;
    }

    void aFileChangesWhileItIsOpen() {
        QFETCH(int, keptBytes);
        const QString file = writeSafetensors(path("live"), {counting("a", {90, 90}), counting("b", {80, 80})});
        m_driver->open(file);
        run("kept = np.arange(5)");
        m_driver->focus().select(window().documents().fileAt(file));
        m_driver->showTensor("a");

        writeSafetensors(file, {counting("a", {9, 9}), counting("b", {100, 200})});
        if (keptBytes != -1)
            QVERIFY(keptBytes < 0 ? QFile::remove(file) : QFile::resize(file, keptBytes));
        for (const auto tab : {Workbench::Tab::Storage, Workbench::Tab::Compare, Workbench::Tab::Overview}) {
            m_driver->showTensor("b");
            window().workbench().showTab(tab);
            m_driver->settle();
        }
        LOUPE_VERIFY_CONTAINS(m_driver->notice(), "\"live\"");

        writeSafetensors(file, {counting("b", {7})});
        m_driver->click(m_driver->find("reloadOffer"));
        QCOMPARE(largestOf("b"), "6");
        m_driver->focus().select(window().documents().variables());
        QCOMPARE(largestOf("kept"), "4");
    }

    void closingAFileEndsItsScan() {
        startEndlessScan();
        m_driver->trigger("close");
        QVERIFY(window().documents().all().empty());
        QCOMPARE(m_driver->notice(), QString());
    }

    void aFileIsCutDuringItsScan() {
        startEndlessScan();
        QVERIFY(QFile::resize(path("endless.npy"), 1000));
        m_driver->settle();
        LOUPE_VERIFY_CONTAINS(m_driver->notice(), "cut short");
    }

    void quittingEndsAScanAndAScript() {
        startEndlessScan();
        window().console().run("while True:\n    pass");
        QVERIFY(window().close());
        m_driver.reset();
    }

#ifdef __GLIBC__
    void aFullDiskKeepsTheOldFilesAndTheWork() {
        run("a = np.ones(5000)");
        window().workspace().save(path("work.loupe"));
        m_driver->settle();
        const QByteArray before = readFile(path("work.loupe"));
        writeFile(path("a.npy"), "old");
        run("b = a + 1 #" + QString(5000, '-'));
        {
            // A limit on the size of files fails a write part of the way through, as a full disk does.
            rlimit usual{};
            ::getrlimit(RLIMIT_FSIZE, &usual);
            const auto restore = qScopeGuard([&] { ::setrlimit(RLIMIT_FSIZE, &usual); });
            const rlimit tight{2000, usual.rlim_max};
            std::signal(SIGXFSZ, SIG_IGN);
            ::setrlimit(RLIMIT_FSIZE, &tight);
            window().workspace().save(path("work.loupe"));
            m_driver->settle();
            const QString ofWorkspace = m_driver->notice();
            window().documents().save(*window().documents().variables(), {.patterns = {"a"}}, path("a.npy"));
            m_driver->settle();
            ::setrlimit(RLIMIT_FSIZE, &usual);
            LOUPE_VERIFY_CONTAINS(ofWorkspace, "work.loupe: cannot write");
            LOUPE_VERIFY_CONTAINS(m_driver->notice(), "a.npy: cannot write");
        }
        QCOMPARE(QDir(m_folder->path()).entryList(QDir::Files | QDir::Hidden), QStringList({"a.npy", "work.loupe"}));
        QCOMPARE(readFile(path("a.npy")), "old");
        QCOMPARE(readFile(path("work.loupe")), before);
        QVERIFY(window().isWindowModified());
        window().workspace().save(path("work.loupe"));
        m_driver->settle();
        LOUPE_VERIFY_CONTAINS(readFile(path("work.loupe")), "b = a + 1");
    }

    void openingAndClosingKeepsMemoryFlat() {
        std::vector<NamedValues> tensors = {counting("large", {300, 300})};
        for (int number = 0; number < 200; ++number)
            tensors.push_back(counting("layer." + std::to_string(number), {4}));
        const QString file = writeSafetensors(path("cycled"), tensors);
        const auto heldAfter = [&](int cycles) {
            for (int cycle = 0; cycle < cycles; ++cycle) {
                m_driver->open(file);
                m_driver->showTensor("large");
                m_driver->key(Qt::Key_W, Qt::ControlModifier);
            }
            QPixmapCache::clear();
            const struct mallinfo2 heap = ::mallinfo2();
            return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
        };
        const std::int64_t warm = heldAfter(20);
        const qsizetype objects = window().findChildren<QObject*>().size();
        const std::int64_t growth = heldAfter(200) - warm;
        QCOMPARE(window().findChildren<QObject*>().size(), objects);
        qInfo() << growth / 200 << "bytes for each cycle";
        QVERIFY(window().documents().all().empty());
        // The history and the transcript keep two statements for each cycle. One leaked index would be 100 kB.
        QVERIFY(growth / 200 < 15'000);
    }
#endif

    /// LOUPE_ACTIONS and LOUPE_SEED give other runs.
    void randomActionsLeaveTheWindowWorking() {
        const int asked = qEnvironmentVariableIntValue("LOUPE_ACTIONS");
        RandomUser user(*m_driver, m_folder->path(), qEnvironmentVariableIntValue("LOUPE_SEED"));
        for (int action = asked > 0 ? asked : 1000; action > 0; --action)
            user.act();
        user.backOut();

        run("last = np.arange(8)");
        window().workspace().save(path("last.loupe"));
        m_driver->settle();
        const WorkspaceFile saved = readWorkspace(path("last.loupe").toStdString());
        // Steps that wait for a file, which the user may have removed, come after it.
        QCOMPARE(std::ranges::count(saved.steps, "last = np.arange(8)", &Step::code), 1);
        m_driver->focus().select(window().documents().variables());
        QCOMPARE(largestOf("last"), "7");
    }
};

LOUPE_TEST(EnduranceTest)
#include "endurance_test.moc"
