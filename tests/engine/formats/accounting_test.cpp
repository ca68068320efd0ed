#include "engine/formats/checksums/checked_source.h"
#include "engine/formats/registry.h"
#include "engine/health/scan.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"

#include <QDirIterator>
#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

/// Every byte of a file is read, or is said not to have been.
class AccountingTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;

    static Collection open(const QString& path) { return openTensorFile(path.toStdString(), Job()); }
    static QByteArray sample(const QString& name) { return readFile(fixture("formats/" + name)); }
    QString put(const QString& name, const QByteArray& bytes) const {
        return writeFile(m_folder->filePath(name), bytes);
    }

    static QString unreadIn(const Collection& file) {
        std::vector<const TensorEntry*> entries(file.tensors.size());
        std::ranges::transform(file.tensors, entries.begin(), [](const TensorEntry& entry) { return &entry; });
        std::vector<std::string> causes(entries.size());
        scan(file, entries, {.examines = true}, Job(),
             [&](std::size_t number, const Measurement& found) { causes[number] = found.unsupported; });
        QString all;
        for (const std::string& cause : causes)
            all += QString::fromStdString(cause);
        return all;
    }

private slots:
    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void aChecksumIsTheSameInAnyPiecesOnEveryInstructionSet() {
        const std::string digits = "123456789";
        QCOMPARE(crcOf(Crc::Zip, std::as_bytes(std::span(digits))), 0xcbf43926);
        QCOMPARE(crcOf(Crc::Castagnoli, std::as_bytes(std::span(digits))), 0xe3069283);
        forEachSimdTarget([] {
            QVERIFY(holds([] {
                const Crc crc = draw(0, 1) == 0 ? Crc::Zip : Crc::Castagnoli;
                std::string bytes(draw(1, 700), '\0');
                std::uint32_t wanted = 0xffffffff;
                for (auto state = static_cast<std::uint32_t>(draw(0, 1000)); char& byte : bytes) {
                    byte = static_cast<char>((state = state * 1664525 + 1013904223) >> 24);
                    wanted ^= static_cast<std::uint8_t>(byte);
                    for (int bit = 0; bit < 8; ++bit)
                        wanted = wanted >> 1 ^ (wanted % 2 == 1 ? static_cast<std::uint32_t>(crc) : 0);
                }
                const bool isDamaged = draw(0, 1) == 0;
                const SourcePtr source = checkedSource(memorySource(bytes), crc, ~wanted ^ (isDamaged ? 4 : 0));
                const std::int64_t middle = draw(0, std::ssize(bytes));
                const QString error = errorOf([&] {
                    source->readText({middle, draw(middle, std::ssize(bytes))}, Job());
                    source->verify(Job());
                });
                require(error.contains("checksum") == isDamaged, "verdict");
            }));
        });
    }

    void aScanVerifiesEachFormatsChecksum_data() {
        QTest::addColumn<QString>("opened");
        QTest::addColumn<QString>("damaged");
        QTest::newRow("npz") << "stored.npz" << "stored.npz";
        QTest::newRow("PyTorch") << "views.pt" << "views.pt";
        QTest::newRow("TensorFlow") << "checkpoint.index" << "checkpoint.data-00000-of-00001";
    }

    void aScanVerifiesEachFormatsChecksum() {
        QFETCH(QString, opened);
        QFETCH(QString, damaged);
        QByteArray bytes = sample(damaged);
        put(damaged, bytes);
        const Collection sound = open(put(opened, sample(opened)));
        QCOMPARE(unreadIn(sound), "");
        const auto longest = std::ranges::max_element(sound.tensors, {}, [](const TensorEntry& entry) {
            return entry.isPlain() && entry.dtype != "string" ? entry.bytes : 0;
        });
        const std::shared_ptr<Storage>& storage = longest->stored.value().storage();
        const qsizetype at =
            bytes.indexOf(StorageReader(storage, Job()).uneditedSource()->readText({0, storage->size()}, Job()));
        QVERIFY(at >= 0);
        bytes[at] = static_cast<char>(bytes[at] ^ 1);
        put(damaged, bytes);
        LOUPE_VERIFY_CONTAINS(unreadIn(open(m_folder->filePath(opened))), "checksum");
    }

    void filesInARowAreAllRead_data() {
        QTest::addColumn<QString>("name");
        for (const char* name :
             {"fortran.npy", "views.pt", "views_legacy.pt", "stored.npz", "types.safetensors", "shared.t7"})
            QTest::newRow(name) << name;
    }

    void filesInARowAreAllRead() {
        QFETCH(QString, name);
        const Collection three = open(put("three", sample(name).repeated(3)));
        QCOMPARE(three.tensors.size(), 3 * open(fixture("formats/" + name)).tensors.size());
        QVERIFY(three.strayBytes == 0 && three.caveats.empty());
    }

    void bytesAfterAGgufFileAreCounted() {
        QCOMPARE(open(fixture("formats/blocks.gguf")).strayBytes, 0);
        QCOMPARE(open(put("a.gguf", sample("blocks.gguf") + QByteArray(640, 'x'))).strayBytes, 640);
    }

    void theIndexDecidesBetweenTwoCopiesAndTheFolderNamesItsOtherFiles() {
        writeSafetensors(m_folder->filePath("a.safetensors"), {counting("x", {1}), counting("w", {2})});
        writeSafetensors(m_folder->filePath("b.safetensors"), {counting("w", {3})});
        put("model.safetensors.index.json", R"({"weight_map": {"x": "a.safetensors", "w": "b.safetensors"}})");
        put("optimizer.pt", sample("training.pt"));
        const Collection model = open(m_folder->path());
        QCOMPARE(model.tensors.at(1).name, "w (in a.safetensors)");
        QVERIFY(model.tensors.at(2).name == "w" && model.tensors[2].shape == Shape{3});
        QCOMPARE(model.warnings().size(), 2);
        QCOMPARE(model.warnings().back(), "the folder also holds \"optimizer.pt\", which was not read");
    }

    void aRewrittenChunkIsNoticed() {
        const QString store = m_folder->filePath("a.zarr");
        std::filesystem::copy(fixture("formats/version3.zarr").toStdString(), store.toStdString(),
                              std::filesystem::copy_options::recursive);
        const Collection file = open(store);
        QCOMPARE(errorOf([&] { file.requireUnchanged(); }), "");
        QDirIterator chunks(store, {"0"}, QDir::Files, QDirIterator::Subdirectories);
        writeFile(chunks.next(), "other");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { file.requireUnchanged(); }), "was changed");
    }

    void anEmptyShellIsNotTakenForAFileOfNoTensors() {
        put("_CHECKPOINT_METADATA", "{}");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { open(m_folder->path()); }), "it is an Orbax checkpoint");
        const QByteArray exported = sample("views.pt")
                                        .replace("views/data.pkl", "views/data.xyz")
                                        .replace("views/.data/serialization_id", "views/0123456/archive_format");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { open(put("a.pt2", exported)); }), "torch.export");
    }
};

LOUPE_TEST(AccountingTest)
#include "accounting_test.moc"
