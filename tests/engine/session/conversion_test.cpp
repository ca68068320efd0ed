#include "engine/convert/conversion.h"
#include "engine/formats/registry.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"
#include "tests/support/script_driver.h"

#include <QDir>
#include <QTemporaryDir>

#include <cmath>

using namespace loupe;
using namespace loupe::testing;

class ConversionTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;

    QString path(const QString& name) const { return m_folder->filePath(name); }
    static Collection open(const QString& file) { return openTensorFile(file.toStdString(), Job()); }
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
        const Collection before = open(views);
        const Collection after = open(path("half.pt"));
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
        LOUPE_VERIFY_CONTAINS(convertTo("b.npz", fixture("formats/training.pt")),
                              "not tensors are not kept: \"epoch\"");
        LOUPE_VERIFY_CONTAINS(convertTo("c.npz", fixture("formats/encoded.pt")), "sparse");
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

    void aCheckpointKeepsItsStructureAlsoThroughACastAndOntoItself() {
        ScriptDriver script;
        QCOMPARE(script.run(QString("name = '%1'\ntorch.save({'net': {'w': torch.ones(2, requires_grad=True)}, 'at': "
                                    "(3, 'x', None)}, name + 'a.pt')")
                                .arg(m_folder->path() + '/')),
                 "");
        QCOMPARE(convertTo("a.pt", path("a.pt")), "");
        QCOMPARE(convertTo("b.pt", path("a.pt"), {.dtype = "float16"}), "");
        QCOMPARE(script.run("for each in 'ab':\n    c = torch.load(name + each + '.pt'); w = c['net']['w']; "
                            "print(c['at'], w.dtype, w.requires_grad)"),
                 "(3, 'x', None) torch.float32 True\n(3, 'x', None) torch.float16 True");
        LOUPE_VERIFY_CONTAINS(convertTo("a.npz", path("a.pt")), "requires_grad is not kept");
        LOUPE_VERIFY_CONTAINS(convertTo("c.pt", fixture("formats/training.pt"), {{"*"}}),
                              "its containers are not kept");
    }

    void everyKindOfCheckpointComesBackTheSame() {
        for (const QString name : {"encoded", "masked", "module", "training", "types", "views_legacy"}) {
            QCOMPARE(convertTo("a.pt", fixture("formats/" + name + ".pt")), "");
            const Collection before = open(fixture("formats/" + name + ".pt"));
            const Collection after = open(path("a.pt"));
            QVERIFY(std::ranges::equal(before.otherValues, after.otherValues, {}, &Property::value, &Property::value));
            QVERIFY2(std::ranges::equal(before.tensors, after.tensors,
                                        [](const TensorEntry& a, const TensorEntry& b) {
                                            return a.name == b.name && a.dtype == b.dtype &&
                                                   a.requiresGrad == b.requiresGrad &&
                                                   std::ranges::equal(valuesOneByOne(a.values.value()),
                                                                      valuesOneByOne(b.values.value()), {},
                                                                      std::bit_cast<std::int64_t, double>,
                                                                      std::bit_cast<std::int64_t, double>);
                                        }),
                     qPrintable(name));
        }
    }

    void aPartOfACheckpointHoldsNothingOfTheRest() {
        QCOMPARE(ScriptDriver().run(
                     QString("flat = torch.arange(1000) + 0.25\n"
                             "torch.save({'a': flat[:4], 'tied': flat[:4], 'b': flat[4:8], 'body': flat[8:]}, '%1')")
                         .arg(path("in.pt"))),
                 "");
        const auto holdsValue = [&](float value) {
            return readFile(path("out.pt")).contains(QByteArrayView(reinterpret_cast<const char*>(&value), 4));
        };
        convertTo("out.pt", path("in.pt"), {{"a", "tied", "b"}});
        QVERIFY(holdsValue(7.25F) && !holdsValue(8.25F));
        QCOMPARE(open(path("out.pt")).tensors.at(1).storage, 0);
        convertTo("out.pt", path("in.pt"), {.slice = "1:3"});
        QVERIFY(holdsValue(9.25F) && !holdsValue(3.25F) && !holdsValue(777.25F));
    }

    void aCastSaysWhatBecameZero() {
        const QString from = writeFile(path("t.csv"), "1e-9\n0\n0.5\n");
        QCOMPARE(convertTo("a.npy", from, {.dtype = "float16"}),
                 "\"t\": values too small for float16 became zero, 1 in all");
        LOUPE_VERIFY_CONTAINS(convertTo("a.npy", from, {.dtype = "int32"}), "became zero, 2 in all");
    }

    void aTableLosesItsTitleOnlyWithAWordAndNeverInPlace() {
        const QString from = writeFile(path("t.csv"), "Run seven,\na,b\n(s),(mV)\n1,2\n3,4\n");
        QCOMPARE(convertTo("u.csv", from), "titles, units and comments are not kept: \"line 1\" and 1 more");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { convertTo("t.csv", from); }), "place of the original");
    }
};

LOUPE_TEST(ConversionTest)
#include "conversion_test.moc"
