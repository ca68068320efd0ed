#include "engine/analysis/statistics.h"
#include "engine/formats/registry.h"
#include "tests/support/checks.h"
#include "tests/support/sample_files.h"

#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

namespace {

QByteArray hex(const char* digits) {
    return QByteArray::fromHex(digits);
}

QByteArray word(qsizetype number) {
    return {reinterpret_cast<const char*>(&number), 4};
}

/// A version 5 array with a size of 1 × `length`.
QByteArray matlabArray(int kind, qsizetype length, const QByteArray& contents) {
    const QByteArray body = word(6) + word(8) + word(kind) + word(0) + word(5) + word(8) + word(1) + word(length) +
                            hex("01000100 61000000") + contents;
    return word(14) + word(body.size()) + body;
}

} // namespace

/// Damage on which libhdf5 or matio would overrun, never end or take all memory, if they were given it.
class LibraryDamageTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    /// All that is said against it, when it is opened and when its values are read.
    QString complaintsOf(const QByteArray& bytes) const {
        Collection file;
        QString complaints =
            errorOf([&] { file = openTensorFile(writeFile(m_folder.filePath("file"), bytes).toStdString(), Job()); });
        for (const TensorEntry& entry : file.tensors) {
            complaints += QString::fromStdString(entry.unsupported);
            if (entry.values && entry.values->type().typeClass() != TypeClass::Text)
                complaints += errorOf([&] { statistics(*entry.values, ComplexPart::Magnitude, Job()); });
        }
        return complaints;
    }

private slots:
    void inHdf5_data() {
        QTest::addColumn<QByteArray>("damaged");
        QTest::addColumn<QString>("cause");
        QByteArray whole;
        const auto add = [&](const char* what, const QByteArray& landmark, int offset, const char* damage,
                             const char* cause) {
            QVERIFY2(whole.contains(landmark) && !complaintsOf(whole).contains(cause), what);
            QTest::newRow(what) << QByteArray(whole).replace(whole.indexOf(landmark) + offset, hex(damage).size(),
                                                             hex(damage))
                                << cause;
        };

        whole = readFile(fixture("formats/kinds.h5"));
        add("a string beyond its heap", "GCOL", 24, "7f7f7f", "not fit");
        add("free space of no size", "GCOL", 16, "0000000000000000 0000000000000000", "not fit");
        add("the links of a large group", "FHDB", 30, "7f7f7f7f", "checksum");
        const QByteArray title = hex("0a000000 0008000000000000"); // Its length, and its heap.
        add("a string of 4 GB", title, 0, "ffffffff", "another length");
        add("a string shorter than its bytes", title, 0, "01", "another length");
        add("a string that its heap lacks", title, 12, "7f7f7f7f", "not in its heap");
        add("a heap beyond the file", title, 4, "7f7f7f7f7f7f7f7f", "is missing");
        add("a string's type that is too small", "title", 12, "04", "an attribute is not");
        add("an attribute's type that runs past it", "title", -4, "ff7f", "an attribute is not");
        add("an enumeration wider than its values", "FALSE", -14, "10", "its type is not");
        add("more names than an enumeration has", "FALSE", -19, "ff", "its type is not");
        const QByteArray single = hex("11201f00 04000000 00002000 17080017");
        add("an exponent beyond its number", single, 12, "f0", "is not well formed");
        add("a chunk that is shorter than its type needs", hex("01000000") + single, 8, "10", "holds");
        add("a number of two gigabytes", single, 7, "7f", "is not well formed");

        whole = readFile(fixture("formats/parts.h5"));
        add("a free block that follows itself", "HEAP", 32 + 64, "40", "its list of names");
        add("a node that is its own child", hex("54524545 01010200"), 48, "381a", "its index is not");
        add("a chunk that its index makes longer", hex("54524545 01000d00"), 25, "10", "its index gives");
        add("a chunk of strings that is too short", hex("54524545 01000100"), 24, "08", "its index gives");
        add("a type that is named after itself", hex("02022003"), 2, "9004", "its type is not");
        add("a filter for larger chunks", "scaleoffset", 26, "10", "its list of filters");
        add("a fill value that its heap lacks", hex("10000000 05000000"), 18, "10", "its fill value");
        add("chunks with too few axes", hex("03020300 10000000"), 2, "02", "its layout");
        add("a length beyond its limit", hex("46000000 00000000 46000000"), 1, "10", "its shape");
        add("a link of no known version", "outside", -4, "07", "a link is not");
        add("a link of no known kind", "outside", -2, "07", "a link is not");
        add("a link that names no file", "outside", 7, "00", "a link is not");
        add("blocks of no elements", hex("737a6970 00000000 a9000000"), 12, "00", "its list of filters");
        add("a chunk that says that it holds 4 GB", hex("58020000"), 3, "ff", "a chunk is not");
        add("a message beyond its header", hex("0b007000 01000000"), 3, "10", "its header");

        whole = readFile(fixture("formats/strings.h5"));
        add("compact numbers that are too few", hex("07000000 07000000"), 0, "08000000 08000000", "fewer bytes");
        add("compact strings that are too few", hex("09000000 09000000"), 0, "0a000000 0a000000", "fewer bytes");
    }

    void inHdf5() {
        QFETCH(QByteArray, damaged);
        QFETCH(QString, cause);
        LOUPE_VERIFY_CONTAINS(complaintsOf(damaged), cause);
    }

    void aNameEndsWithItsHeap() {
        QByteArray bytes = readFile(fixture("formats/strings.h5"));
        const qsizetype heap = bytes.indexOf("HEAP");
        const qsizetype end =
            load<std::int32_t>(bytes.data() + heap + 16) + load<std::int32_t>(bytes.data() + heap + 8);
        const qsizetype name = bytes.indexOf("compact", heap) + 7;
        bytes.replace(heap + 12, 4, word(1)); // It has no free block.
        bytes.replace(name, end - name, QByteArray(end - name, 'x'));
        const Collection file = openTensorFile(writeFile(m_folder.filePath("file"), bytes).toStdString(), Job());
        QCOMPARE(file.tensors.at(0).name, "compact" + std::string(end - name - 1, 'x') + "/numbers");
    }

    void inMatlab_data() {
        QTest::addColumn<QByteArray>("variable");
        QTest::addColumn<QString>("cause");
        const QByteArray number = matlabArray(6, 1, word(9) + word(8) + QByteArray(8, '\0'));
        const QByteArray oneField = hex("05000400 04000000 01000400 66000000");
        QByteArray deep = number;
        for (int level = 0; level < 5000; ++level)
            deep = matlabArray(1, 1, deep);
        QTest::newRow("none") << matlabArray(1, 2, number + matlabArray(2, 1, oneField + number)) << "";
        QTest::newRow("a cell of 2³⁰") << matlabArray(1, 1 << 30, number) << "does not have the parts";
        QTest::newRow("a struct of 2³⁰ in a cell")
            << matlabArray(1, 2, number + matlabArray(2, 1 << 30, oneField + number)) << "does not have the parts";
        QTest::newRow("2 GB of indices") << matlabArray(5, 1, word(5) + word(0x7fff'fff0)) << "does not have the parts";
        QTest::newRow("cells in cells") << deep << "nested beyond";
    }

    void inMatlab() {
        QFETCH(QByteArray, variable);
        QFETCH(QString, cause);
        const QByteArray header = readFile(fixture("formats/version5.mat")).first(128);
        const QByteArray stream = qCompress(variable).sliced(4);
        for (const QByteArray& stored : {variable, QByteArray(word(15) + word(stream.size()) + stream)}) {
            const QString complaints = complaintsOf(header + stored);
            QVERIFY2(cause.isEmpty() ? complaints.isEmpty() : complaints.contains(cause), qPrintable(complaints));
        }
    }
};

LOUPE_TEST(LibraryDamageTest)
#include "library_damage_test.moc"
