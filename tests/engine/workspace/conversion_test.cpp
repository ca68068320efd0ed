#include "engine/formats/registry.h"
#include "engine/workspace/conversion.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"

#include <QDir>
#include <QTemporaryDir>

#include <cmath>

using namespace loupe;
using namespace loupe::testing;

class ConversionTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;

    QString path(const QString& name) const { return m_folder->filePath(name); }
    static TensorFile open(const QString& file) { return openTensorFile(file.toStdString(), Job()); }
    std::vector<double> valuesIn(const QString& name) const {
        return valuesOneByOne(open(path(name)).tensors.at(0).values.value());
    }

    /// Returns the remarks.
    QString convertTo(const QString& name, const QString& from, const Conversion& conversion = {}) const {
        QStringList remarks;
        for (const std::string& remark : convert(open(from), conversion, path(name).toStdString(), Job()).remarks)
            remarks << QString::fromStdString(remark);
        return remarks.join('\n');
    }

private slots:
    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void onlyPytorchKeepsTiesAlsoThroughACast() {
        const QString views = fixture("formats/views_legacy.pt");
        QCOMPARE(convertTo("half.pt", views, {.dtype = "float16"}), "");
        const TensorFile before = open(views);
        const TensorFile after = open(path("half.pt"));
        QCOMPARE(after.tensors.size(), before.tensors.size());
        for (std::size_t number = 0; number < before.tensors.size(); ++number) {
            QCOMPARE(after.tensors[number].dtype, "float16");
            QCOMPARE(after.tensors[number].storage, before.tensors[number].storage);
            QCOMPARE(valuesOneByOne(after.tensors[number].values.value()),
                     valuesOneByOne(before.tensors[number].values.value()));
        }
        LOUPE_VERIFY_CONTAINS(convertTo("a.safetensors", views), "\"base\" and 5 more: they share a storage");
    }

    void whatTheTargetCannotHoldIsSaid() {
        const QString remarks = convertTo("a.npz", fixture("formats/types.safetensors"));
        LOUPE_VERIFY_CONTAINS(remarks, "\"bfloat16\": bfloat16 is written as float32");
        LOUPE_VERIFY_CONTAINS(remarks, "the metadata is not kept: \"format\"");
        LOUPE_VERIFY_CONTAINS(convertTo("a.pt", fixture("formats/stored.npz")), "\"words\": left out");
        LOUPE_VERIFY_CONTAINS(convertTo("b.pt", fixture("formats/training.pt")), "not tensors are not kept: \"epoch\"");
        LOUPE_VERIFY_CONTAINS(convertTo("c.pt", fixture("formats/encoded.pt")), "sparse");
        LOUPE_VERIFY_CONTAINS(convertTo("d.pt", fixture("formats/blocks.gguf")), "q4_k is written as float32");
        LOUPE_VERIFY_CONTAINS(convertTo("e.pt", fixture("formats/types.pt"), {.dtype = "float16"}), "kept as int64");
        LOUPE_VERIFY_CONTAINS(convertTo("a.npy", writeFile(path("t.csv"), "a,b\n1,2\n")), "names of its columns");
    }

    void safetensorsKeepsItsMetadataWhole() {
        const QByteArray value(10'000, 'x');
        const QString from = writeRawSafetensors(path("in"), R"({"__metadata__": {"tags": ")" + value + R"("}})", {});
        QCOMPARE(convertTo("a.safetensors", from), "");
        QCOMPARE(open(path("a.safetensors")).wholeMetadata().at(0).value, value.toStdString());
    }

    void aCastRoundsOnceAndSaysWhatOverflowed() {
        const QString from = writeFile(path("t.csv"), "1.00048828125001\n-1.9\n70000\n");
        LOUPE_VERIFY_CONTAINS(convertTo("a.npy", from, {.dtype = "float16"}), "float16 cannot hold");
        QCOMPARE(valuesIn("a.npy"), (std::vector<double>{1.0009765625, -1.900390625, INFINITY}));
        LOUPE_VERIFY_CONTAINS(convertTo("a.npy", from, {.dtype = "int8"}), "nearest end");
        QCOMPARE(valuesIn("a.npy"), (std::vector<double>{1, -1, 127}));
        QCOMPARE(convertTo("a.npy", from, {.dtype = "int32"}), "");
    }

    void aSliceIsAsInPython() {
        const QString from = writeSafetensors(path("in"), {counting("a", {3, 4}), counting("b", {2})});
        const auto sliced = [&](const char* text) {
            convertTo("a.npy", from, {{"a"}, text});
            return valuesIn("a.npy");
        };
        QCOMPARE(sliced("[-1, ::-2]"), (std::vector<double>{11, 9}));
        QCOMPARE(sliced("..., 1"), (std::vector<double>{1, 5, 9}));
        QCOMPARE(sliced("1:100, -9:1"), (std::vector<double>{4, 8}));
        QCOMPARE(sliced("2:1"), std::vector<double>());
        LOUPE_VERIFY_CONTAINS(errorOf([&] { sliced("3"); }), "\"a\": the index 3 lies outside an axis of length 3");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { sliced("0, 0, 0"); }), "more axes");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { sliced("1;2"); }), "\"1;2\" is not an index");
    }

    void noNameInATableIsAFormula() {
        convertTo("a.csv", writeSafetensors(path("in"), {counting("=cmd()", {1}), counting("a\",@b", {1, 1})}));
        QCOMPARE(readFile(path("a.csv")),
                 "\"tensor\",\"index\",\"value\"\n\"'=cmd()\",\"[0]\",0.0\n\"a\"\",@b\",\"[0, 0]\",0.0\n");
        QCOMPARE(convertTo("b.csv", writeFile(path("t.csv"), "+a;b\n1;-2\n3;4\n")), "");
        QCOMPARE(readFile(path("b.csv")), "\"'+a\",\"b\"\n1,-2\n3,4\n");
    }

    void aFailureOrALossLeavesTheTargetAsItWas() {
        const QString from = writeSafetensors(path("in.safetensors"), {counting("a", {2}), counting("b", {2})});
        const QByteArray before = readFile(from);
        LOUPE_VERIFY_CONTAINS(errorOf([&] { convertTo("in.safetensors", from, {{"a"}}); }), "place of the original");
        writeFile(path("old.npy"), "old");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { convertTo("old.npy", from); }), "holds one tensor, not 2");
        QCOMPARE(readFile(from), before);
        QCOMPARE(readFile(path("old.npy")), "old");
        QCOMPARE(QDir(m_folder->path()).entryList(QDir::Files | QDir::Hidden).size(), 2);
    }
};

QTEST_APPLESS_MAIN(ConversionTest)
#include "conversion_test.moc"
