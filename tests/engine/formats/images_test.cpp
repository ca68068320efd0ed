#include "engine/formats/registry.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"

#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

class ImagesTest : public QObject {
    Q_OBJECT

    static TensorEntry only(const QString& path) { return openTensorFile(path.toStdString(), Job()).tensors.at(0); }
    static std::vector<double> samplesOf(const QString& path) { return valuesOneByOne(only(path).values.value()); }

private slots:
    void anImageHoldsWhatPillowReads_data() {
        QTest::addColumn<QString>("dtype");
        for (const char* name : {"colours.png", "palette.png", "bits.png", "photo.jpg", "gray.jpg"})
            QTest::newRow(name) << "uint8";
        QTest::newRow("deep.png") << "uint16";
    }

    void anImageHoldsWhatPillowReads() {
        const QString path = fixture("images/") + QTest::currentDataTag();
        const TensorEntry image = only(path);
        QTEST(QString::fromStdString(image.dtype), "dtype");
        QCOMPARE(QString::fromStdString(image.name), QString(QTest::currentDataTag()).chopped(4));
        QCOMPARE(image.shape, only(path + ".npy").shape);
        // Two JPEG decoders may round differently.
        const double tolerance = path.endsWith(".jpg") ? 2 : 0;
        QVERIFY(std::ranges::equal(samplesOf(path), samplesOf(path + ".npy"),
                                   [&](double a, double b) { return std::abs(a - b) <= tolerance; }));
    }

    void anImageThatIsCutShortIsRefused() {
        const QTemporaryDir folder;
        for (const char* name : {"colours.png", "photo.jpg"}) {
            const QByteArray whole = readFile(fixture("images/") + name);
            for (qsizetype length = 4; length < whole.size() - 20; length += 7) {
                writeFile(folder.filePath(name), whole.left(length));
                const QString message = errorOf([&] { samplesOf(folder.filePath(name)); });
                QVERIFY2(message.contains("cut short") || message.contains("damaged"),
                         qPrintable(QString::number(length) + message));
            }
        }
    }
};

LOUPE_TEST(ImagesTest)
#include "images_test.moc"
