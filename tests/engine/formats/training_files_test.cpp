#include "engine/formats/archive/decompressed_source.h"
#include "engine/formats/chunks/assembled_tensor.h"
#include "engine/formats/registry.h"
#include "engine/health/check.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"

#include <QDir>
#include <QTemporaryDir>

#include <numeric>

using namespace loupe;
using namespace loupe::testing;

/// What training leaves behind. tests/fixtures/make_training_files.py says what the files hold.
class TrainingFilesTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;

    static Collection open(const QString& path) { return openTensorFile(path.toStdString(), Job()); }
    static Collection sample(const QString& name) { return open(fixture("training/" + name)); }

    static std::vector<double> valuesOf(const Tensor& tensor) {
        std::vector<double> values;
        for (const Element& element : TensorReader(tensor, Job()).elements(tensor.layout()))
            values.push_back(toDouble(element));
        return values;
    }

    static std::vector<double> valuesOf(const Collection& file, const std::string& name) {
        const auto entry = std::ranges::find(file.tensors, name, &TensorEntry::name);
        if (entry == file.tensors.end())
            return {};
        const std::optional<Tensor>& values = entry->values;
        return values ? valuesOf(*values) : std::vector<double>();
    }

    static std::vector<double> upTo(std::int64_t count) {
        std::vector<double> values(count);
        std::iota(values.begin(), values.end(), 0);
        return values;
    }

    static QStringList unreadIn(const QString& path) {
        QStringList unread;
        for (const CheckReport::Entry& entry : check(path.toStdString(), Job()).entries)
            if (entry.finding.kind == FindingKind::Unread)
                unread << QString::fromStdString(entry.tensor.value_or(entry.file) + ": " + entry.finding.message);
        return unread;
    }

    QString copyOf(const QString& name) const {
        std::filesystem::copy(fixture("training/" + name).toStdString(), m_folder->filePath(name).toStdString(),
                              std::filesystem::copy_options::recursive);
        return m_folder->filePath(name);
    }

private slots:
    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void givesTheValuesThatWereSaved_data() {
        const QStringList names = QDir(fixture("training")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot);
        QTest::addColumn<QString>("name");
        for (const QString& name : names)
            QTest::newRow(qPrintable(name)) << name;
        QVERIFY(names.size() > 20);
    }

    void givesTheValuesThatWereSaved() {
        QFETCH(QString, name);
        QCOMPARE(valuesOf(sample(name), "w"), upTo(24));
        QCOMPARE(unreadIn(fixture("training/" + name)).size(), name == "plain.joblib" ? 1 : 0); // It has objects.
    }

    void givesWhatLiesBesideThem() {
        QCOMPARE(valuesOf(sample("orbax"), "layers.5.bias"), std::vector<double>(300, 5));
        QCOMPARE(valuesOf(sample("subgraphs.tflite"), "nibbles"), (std::vector<double>{-4, 3.5, -0.5, 2, 4, 6}));
        QCOMPARE(valuesOf(sample("plain.joblib"), "records.at"), (std::vector{2.5, 3.5}));
        QCOMPARE(valuesOf(sample("jax.pkl"), "half"), (std::vector{1.0, 1.0}));
        QCOMPARE(sample("distributed").otherValues.at(0).value, "7");
        const std::vector<Property> values = sample("protocol0.pkl").otherValues;
        QCOMPARE(values.at(0).value + values.at(1).value + values.at(2).value, "0.001Trueé\\\n");
    }

    void aLostShardCostsOnlyItsTensors() {
        const QString folder = copyOf("distributed");
        for (const bool isCut : {true, false}) {
            QVERIFY(isCut ? QFile::resize(folder + "/__1_0.distcp", 100) : QFile::remove(folder + "/__1_0.distcp"));
            const QStringList unread = unreadIn(folder);
            QCOMPARE(unread.size(), 1);
            LOUPE_VERIFY_CONTAINS(unread.front(), "w: shard \"__1_0.distcp\"");
            QCOMPARE(valuesOf(open(folder), "short"), std::vector<double>(3, 1));
        }
        QVERIFY(QFile::remove(folder + "/.metadata"));
        LOUPE_VERIFY_CONTAINS(unreadIn(folder).join(' '), ".metadata");
    }

    void aLostChunkOfOrbaxIsNotTakenForZeros() {
        const QString folder = copyOf("orbax-folders");
        QVERIFY(QFile::remove(folder + "/w/0.0"));
        LOUPE_VERIFY_CONTAINS(unreadIn(folder).join(' '), "w: its chunk \"w/0.0\": it is missing");
        QVERIFY(QDir(folder + "/w").removeRecursively());
        LOUPE_VERIFY_CONTAINS(unreadIn(folder).join(' '), "w: the checkpoint lists it");
    }

    void bytesThatMayBeAModelAreSaidToBeUnread() {
        const QByteArray pickle = QByteArray("\x80\3B\0\0\2\0", 7) + QByteArray(2 << 16, 'x') + '.';
        LOUPE_VERIFY_CONTAINS(unreadIn(writeFile(m_folder->filePath("booster.pkl"), pickle)).join(' '), "131 kB");
    }

    void messagePackHasWideHeadersToo() {
        const QByteArray bytes =
            QByteArray::fromHex("de0002 a161 dd00000001 df00000001 a162 cd0100 d964") + QByteArray(100, 'k') + '\xc3';
        const std::vector<Property> values = open(writeFile(m_folder->filePath("wide"), bytes)).otherValues;
        QCOMPARE(values.at(0).name + '=' + values.at(0).value, "a.0.b=256");
        QCOMPARE(values.at(1).name, std::string(100, 'k'));
    }

    void aTableIsNotTakenForAPickle() {
        for (const char* text : {"cat\n1.5\n2.5\n3.5\n", "x^2\n1\n2\n"})
            QCOMPARE(open(writeFile(m_folder->filePath("table.csv"), text)).format, "text");
    }

    void theCacheOfTheHubGivesItsMainBranch() {
        const QDir repository(m_folder->filePath("models--a--b"));
        for (const char* folder : {"refs", "snapshots/aa", "snapshots/bb"})
            QVERIFY(repository.mkpath(folder));
        writeSafetensors(repository.filePath("snapshots/aa/model.safetensors"), {counting("w", {3})});
        writeSafetensors(repository.filePath("snapshots/bb/model.safetensors"), {counting("w", {5})});
        LOUPE_VERIFY_CONTAINS(errorOf([&] { open(repository.path()); }), "no main branch");
        writeFile(repository.filePath("refs/main"), "bb\n");
        QCOMPARE(valuesOf(open(repository.path()), "w"), upTo(5));
        QCOMPARE(check(repository.path().toStdString(), Job()).valuesRead, 5);
    }

    void piecesMakeUpTheWholeHoweverItIsCut() {
        QVERIFY(holds([] {
            const Shape shape = {draw(1, 5), draw(1, 5), draw(1, 5)};
            const std::vector<double> values = upTo(elementCount(shape));
            const Tensor whole = Tensor::over(
                memorySource({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)}),
                Scalar::Float64, shape);
            std::vector<Box> boxes = {Box{Index(3), shape}};
            for (std::int64_t cuts = draw(0, 6); cuts > 0; --cuts) {
                Box& first = boxes[draw(0, std::ssize(boxes) - 1)];
                Box second = first;
                const std::int64_t axis = draw(0, 2);
                first.shape[axis] = draw(0, first.shape[axis]);
                second.start[axis] += first.shape[axis];
                second.shape[axis] -= first.shape[axis];
                boxes.push_back(second);
            }
            std::vector<SavedPiece> pieces;
            pieces.reserve(boxes.size());
            for (const Box& box : boxes)
                pieces.push_back({box, [&](const Job&) {
                                      return whole.viewAs(
                                          {box.shape, whole.layout().strides, whole.layout().addressOf(box.start)});
                                  }});
            const Tensor assembled = assembledTensor(Scalar::Float64, shape, pieces, Job());
            const Layout part = whole.layout().sliced(1, 0, draw(1, shape[1]));
            require(valuesOf(assembled) == values && valuesOf(assembled.viewAs(part)) == valuesOf(whole.viewAs(part)),
                    "values");
            std::erase_if(pieces, [](const SavedPiece& piece) { return piece.box.start == Index(3); });
            require(errorOf([&] { assembledTensor(Scalar::Float64, shape, pieces, Job()); }).contains("hold only"),
                    "a gap");
        }));
    }

    void aStreamIsReadInAnyOrderAndMustEndWhereItShould() {
        QByteArray bytes(3 << 20, '\0');
        for (int place = 0; char& byte : bytes)
            byte = static_cast<char>(place++ / 1000);
        const SourcePtr stream = memorySource(qCompress(bytes).sliced(4).toStdString());
        const SourcePtr source = decompressedSource(stream, Compression::Gzip, bytes.size());
        for (const int start : {2 << 20, 5, (3 << 20) - 4000, 1 << 20})
            QCOMPARE(source->readText({start, start + 4000}, Job()), bytes.sliced(start, 4000).toStdString());
        for (const int size : {-1, 1})
            LOUPE_VERIFY_CONTAINS(
                errorOf([&] { decompressedSource(stream, Compression::Gzip, bytes.size() + size)->verify(Job()); }),
                "size");
        LOUPE_VERIFY_CONTAINS(
            errorOf([&] { decompressedSource(subSource(stream, 0, stream->size() - 2), Compression::Zlib, Job()); }),
            "too soon");
    }
};

LOUPE_TEST(TrainingFilesTest)
#include "training_files_test.moc"
