#include "engine/formats/registry.h"
#include "engine/platform/file.h"
#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/script_driver.h"

#include <QDir>
#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

class FilesTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;

    static QStringList entries() { return QDir().entryList(QDir::Files | QDir::Hidden); }

private slots:
    void init() {
        m_folder = std::make_unique<QTemporaryDir>();
        QDir::setCurrent(m_folder->path());
    }

    void everyFormatGivesBackWhatWasSaved_data() {
        QTest::addColumn<QString>("path");
        for (const char* path : {"a.npz", "a.safetensors", "a.pt", "é b.PT"})
            QTest::newRow(path) << path;
    }

    void everyFormatGivesBackWhatWasSaved() {
        QFETCH(QString, path);
        QCOMPARE(ScriptDriver().run(QString(R"(
a = np.arange(12).reshape(3, 4)
saved = {'plain': a, 'turned': a.T, 'back': a[::-1, ::2], 'wide': np.broadcast_to(a[0], (2, 4)), 'none': a[:0],
         'one': np.float16(1.5), 'truth': a > 5, 'pairs': a.astype(np.complex64) * 1j, 'x."y"': a.astype(np.uint16),
         'long': np.arange(300_000) / 7}
loupe.save(saved, '%1')
back = {name: t.numpy() for name, t in loupe.load('%1').items()}
print(len(back), [name for name, t in saved.items() if t.dtype != back[name].dtype or not np.array_equal(t, back[name])])
)")
                                        .arg(path)),
                 "10 []");
        QCOMPARE(entries(), QStringList{path});
    }

    void numpyAddsItsExtensionAndKeepsColumnOrder() {
        QCOMPARE(ScriptDriver().run("np.save('a', np.arange(6).reshape(2, 3).T); a = np.load('a.npy')\n"
                                    "np.savez('b', [1], named=2.5); print(a.strides, a[0], np.load('b.npz'))"),
                 "(8, 24) [0 3] {'named': array(2.5), 'arr_0': array([1])}");
    }

    void aCheckpointKeepsItsStructureAndItsSharing() {
        QCOMPARE(ScriptDriver().run("t = torch.arange(6.).bfloat16()\n"
                                    "torch.save({'epoch': 3, 'x': [t, (t[1::2], None, -0.5)], 7: 'é'}, 'c.pt')\n"
                                    "c = torch.load('c.pt'); c['x'][0].zero_(); print(c['epoch'], c[7], c['x'][1])"),
                 "3 é (tensor([0., 0., 0.], dtype=torch.bfloat16), None, -0.5)");
    }

    void aRealCheckpointSharesAsInItsFile() {
        QCOMPARE(
            ScriptDriver().run(QString("for load in (torch.load, loupe.load):\n    c = load('%1'); c['base'].fill_(7)\n"
                                       "    print(c['even'].min().item() == 7)")
                                   .arg(fixture("formats/views.pt"))),
            "True\nTrue");
    }

    void aLargeFileIsNotReadNorChangedByAWrite() {
        ScriptDriver driver;
        QCOMPARE(driver.run("np.save('big', np.ones(9_000_000)); a = np.load('big.npy'); a[5] = 3"), "");
        QVERIFY(!driver.tensor("a").storage()->inMemory());
        QCOMPARE(driver.run("print(a.sum(), np.load('big.npy').sum())"), "9000002.0 9000000.0");

        QCOMPARE(driver.run("np.save('big', a[4:6])"), "");
        std::deque<File> others; // More than the pool of handles holds.
        while (others.size() < 200)
            others.emplace_back("big.npy");
        QCOMPARE(driver.run("print(a.sum(), np.load('big.npy'))"), "9000002.0 [1. 3.]");
    }

    void aFailedSaveLosesNothing() {
        ScriptDriver driver;
        driver.run("loupe.save({'a': np.ones(1)}, 'a.npz')");
        const QByteArray before = readFile("a.npz");
        LOUPE_VERIFY_CONTAINS(driver.run("loupe.save({'w': torch.ones(1).bfloat16()}, 'a.npz')"),
                              "a.npz: NumPy has no bfloat16");
        LOUPE_VERIFY_CONTAINS(driver.run("loupe.save({'a': 1, 'b': 2}, 'a.npy')"), "holds one tensor");
        LOUPE_VERIFY_CONTAINS(driver.run("loupe.save(np.ones(1), 'a.txt')"), "must end in");
        LOUPE_VERIFY_CONTAINS(driver.run("np.save('missing/a', 1)"), "missing/a.npy: cannot write it");
        LOUPE_VERIFY_CONTAINS(driver.run("torch.load('a.npz')"), "loupe.load reads any");
        driver.run("big = np.ones(1_000_000)");
        int checkpoints = 0;
        Job job([&](const Job&) { ++checkpoints == 3 ? job.cancel() : void(); });
        QCOMPARE(driver.run("np.savez('a.npz', big)", job), "interrupted");
        QCOMPARE(readFile("a.npz"), before);
        QCOMPARE(entries(), QStringList{"a.npz"});
    }

    void pixelsBecomeAsManyChannelsAsAsked() {
        QCOMPARE(
            ScriptDriver().run(QString("for name, channels in [('colours.png', 3), ('deep.png', 4)]:\n"
                                       "    print(tf.browser.fromPixels('%1/' + name, channels).arraySync()[0][1])")
                                   .arg(fixture("images"))),
            "[4, 5, 6]\n[3, 3, 3, 255]");
    }

    void aMappedArrayTakesNoWriteThatWouldVanish() {
        ScriptDriver script;
        QCOMPARE(script.run("np.save('a', [1, 2]); a = np.load('a.npy', mmap_mode='c'); a[0] = 9; print(a)"), "[9 2]");
        LOUPE_VERIFY_CONTAINS(script.run("np.load('a.npy', mmap_mode='r')[0] = 9"), "read-only");
        LOUPE_VERIFY_CONTAINS(script.run("np.load('a.npy', mmap_mode='r+')"), "never reaches its file");
    }

    void aLoopOverAFileSaysWhatItLeavesOut() {
        LOUPE_VERIFY_CONTAINS(ScriptDriver().run("loupe.open('" LOUPE_SOURCE_DIR
                                                 "/resources/samples/sample.pt')\nn = len(tensors.items())"),
                              "\"teacher\" is left out: it is a meta tensor");
    }

    void cleanup() { QDir::setCurrent(QDir::rootPath()); }
};

LOUPE_TEST(FilesTest)
#include "files_test.moc"
