#include "engine/analysis/statistics.h"
#include "engine/formats/chunks/chunked_source.h"
#include "engine/formats/registry.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"

#include <QDir>
#include <QTemporaryDir>

#include <numeric>

using namespace loupe;
using namespace loupe::testing;

/// The formats whose values are decoded a piece at a time.
class ChunksTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    static Collection open(const QString& path) { return openTensorFile(path.toStdString(), Job()); }

    static TensorEntry named(const Collection& file, std::string_view name) {
        return file.tensors.at(std::ranges::find(file.tensors, name, &TensorEntry::name) - file.tensors.begin());
    }

    QString zarrArray(const QString& name, const QByteArray& fields) const {
        QDir(m_folder.path()).mkdir(name);
        writeFile(m_folder.filePath(name + "/.zarray"), R"({"zarr_format": 2, "dtype": "|u1", )" + fields + "}");
        return m_folder.filePath(name);
    }

private slots:
    void anyViewOfAnyGridReadsItsOwnElements() {
        QVERIFY(holds([] {
            Shape shape(draw(1, 3));
            Shape chunk = shape;
            std::ranges::generate(shape, [] { return draw(1, 7); });
            std::ranges::generate(chunk, [] { return draw(1, 8); });
            const auto read = [=](const Index& place, Bytes out, const Job&) {
                for (std::int64_t at = 0; at < elementCount(chunk); ++at) {
                    Index index = indexAt(chunk, at);
                    for (std::size_t axis = 0; axis < index.size(); ++axis)
                        index[axis] += place[axis] * chunk[axis];
                    const bool inside = std::ranges::equal(index, shape, std::less());
                    store<std::int64_t>(&out[at * 8], inside ? positionOf(shape, index) : -1);
                }
                return true;
            };
            std::vector<std::int64_t> positions(elementCount(shape));
            std::iota(positions.begin(), positions.end(), 0);
            const Tensor plain = tensorOf(Scalar::Int64, positions, shape);
            const Tensor chunked = Tensor::over(chunkedSource({shape, chunk, 8, read}), Scalar::Int64, shape);
            const Layout view = drawView(plain.layout());
            require(TensorReader(chunked, Job()).elements(view) == TensorReader(plain, Job()).elements(view), "values");
            const Statistics found = statistics(chunked, ComplexPart::Real, Job());
            require(std::abs(2 * found.mean + 1 - static_cast<double>(plain.count())) < 1e-9, "the mean");
        }));
    }

    void blocksDecodeAlikeOnEveryInstructionSet() {
        const auto decoded = [] {
            std::vector<std::vector<double>> all;
            for (const TensorEntry& entry : open(fixture("formats/blocks.gguf")).tensors)
                all.push_back(valuesOneByOne(entry.values.value()));
            return all;
        };
        const auto wanted = decoded();
        QCOMPARE(wanted.size(), 13);
        forEachSimdTarget([&] { QVERIFY(decoded() == wanted); });
    }

    void twoPathsToOneThingShareAStorage() {
        const Collection hdf5 = open(fixture("formats/kinds.h5"));
        QCOMPARE(named(hdf5, "hard").storage, named(hdf5, "a/plain").storage);
        QCOMPARE(named(hdf5, "soft").storage, named(hdf5, "a/plain").storage);
        QVERIFY(named(hdf5, "gzip").storage != named(hdf5, "lzf").storage);
        QCOMPARE(hdf5.metadata.at(0).value, "<b>run</b>");
        const Collection torch7 = open(fixture("formats/shared.t7"));
        QCOMPARE(named(torch7, "column").storage, named(torch7, "whole").storage);
    }

    void aHugeArrayOpensAndShowsWithoutBeingRead() {
        const QString path = zarrArray("huge", R"("shape": [1000000, 1000000], "chunks": [1, 2], "fill_value": 7)");
        writeFile(path + "/999999.0", "\1\2");
        const Tensor values = open(path).tensors.at(0).values.value();
        QCOMPARE(valuesOneByOne(values.viewAs(values.layout().selected(0, 999'999).sliced(0, 0, 3)).copyNow(Job())),
                 (std::vector<double>{1, 2, 7}));
        LOUPE_VERIFY_CONTAINS(errorOf([&] { statistics(values, ComplexPart::Real, Job()); }), "never written");
    }

    void millionsOfMissingChunksAreNotLookedFor() {
        const Tensor values = open(zarrArray("long", R"("shape": [1000000000], "chunks": [8], "fill_value": 7)"))
                                  .tensors.at(0)
                                  .values.value();
        LOUPE_VERIFY_CONTAINS(errorOf([&] { statistics(values, ComplexPart::Real, Job()); }), "never written");
    }

    void aFaultyChunkOrAnUnknownCodecIsNamed() {
        const QString path = zarrArray("short", R"("shape": [4], "chunks": [2])");
        writeFile(path + "/1", "\1");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { valuesOneByOne(open(path).tensors.at(0).values.value()); }), "chunk \"1\"");
        const TensorEntry odd =
            open(zarrArray("odd", R"("shape": [4], "chunks": [2], "compressor": {"id": "pickle"})")).tensors.at(0);
        LOUPE_VERIFY_CONTAINS(QString::fromStdString(odd.unsupported), "\"pickle\"");
        QCOMPARE(odd.shape, Shape{4});
    }

    void aMissingPartOfAModelIsNamed() {
        QVERIFY(QFile::copy(fixture("formats/tfjs.json"), m_folder.filePath("model.json")));
        LOUPE_VERIFY_CONTAINS(errorOf([&] { open(m_folder.path()); }), "\"tfjs-shard1of2.bin\": it is missing");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { open(fixture("formats/checkpoint.data-00000-of-00001")); }),
                              "open \"checkpoint.index\"");
    }

    void aFileCutShortSaysSo() {
        for (const QString name : {"blocks.gguf", "kinds.h5", "shared.t7", "version5.mat", "version73.mat"}) {
            const QString cut = writeFile(m_folder.filePath(name), readFile(fixture("formats/" + name)).chopped(40));
            LOUPE_VERIFY_CONTAINS(errorOf([&] { open(cut); }), "cut short");
        }
    }
};

LOUPE_TEST(ChunksTest)
#include "chunks_test.moc"
