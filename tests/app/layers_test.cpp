#include "tests/support/checks.h"
#include "tests/support/sample_files.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QTest>

using namespace loupe::testing;

/// The table of docs/architecture.md.
class LayersTest : public QObject {
    Q_OBJECT

    static QStringList linesMatching(const QString& folder, const QString& pattern) {
        const QRegularExpression expression(pattern, QRegularExpression::MultilineOption);
        QStringList found;
        for (QDirIterator files(LOUPE_SOURCE_DIR "/" + folder, {"*.h", "*.cpp"}, QDir::Files,
                                QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString path = files.next();
            for (const QRegularExpressionMatch& match : expression.globalMatch(readFile(path)))
                found << path + ": " + match.captured();
        }
        return found;
    }

private slots:
    void includesOnlyLowerLayers_data() {
        QTest::addColumn<QString>("allowed");
        QTest::newRow("engine/platform") << "engine/platform";
        QTest::newRow("engine/graph") << "engine/(platform|graph)";
        QTest::newRow("engine/tensor") << "engine/(platform|tensor)";
        QTest::newRow("engine/formats") << "engine/(platform|tensor|formats)";
        QTest::newRow("engine/analysis") << "engine/(platform|tensor|analysis)";
        QTest::newRow("engine/health") << "engine/(platform|tensor|formats|analysis|health)";
        QTest::newRow("engine/kernel") << "engine/(platform|tensor|kernel)";
        QTest::newRow("engine/cpu") << "engine/(platform|tensor|kernel|cpu)";
        QTest::newRow("engine/vulkan") << "engine/(platform|tensor|kernel|vulkan)";
        QTest::newRow("engine/ops") << "engine/(platform|tensor|kernel|cpu|vulkan|ops)";
        QTest::newRow("engine/script") << "engine/(platform|graph|tensor|formats|kernel|cpu|ops|autograd|model|script)";
        QTest::newRow("engine/autograd") << "engine/(platform|tensor|kernel|ops|autograd)";
        QTest::newRow("engine/model") << "engine/(platform|graph|tensor|formats|kernel|ops|analysis|model)";
        QTest::newRow("engine/workspace") << "engine";
        QTest::newRow("ui") << "engine|ui";
        QTest::newRow("app/cli") << "engine|app/cli";
    }

    void includesOnlyLowerLayers() {
        QFETCH(QString, allowed);
        QVERIFY(!linesMatching(QTest::currentDataTag(), "^#include \"").isEmpty());
        QCOMPARE(linesMatching(QTest::currentDataTag(), "^#include \"(?!(" + allowed + ")/).*"), QStringList());
    }

    void everyEngineFolderHasItsRule() {
        QCOMPARE(QDir(LOUPE_SOURCE_DIR "/engine").entryList(QDir::Dirs | QDir::NoDotAndDotDot),
                 QStringList({"analysis", "autograd", "cpu", "formats", "graph", "health", "kernel", "model", "ops",
                              "platform", "script", "tensor", "vulkan", "workspace"}));
    }

    void engineAndCommandLineUseNoQt() {
        QCOMPARE(linesMatching("engine", "^#include <(Q|q.*\\.h).*") +
                     linesMatching("app/cli", "^#include <(Q|q.*\\.h).*"),
                 QStringList());
    }

    void interfaceHoldsNoTensor() {
        QCOMPARE(linesMatching("ui", "^#include \"engine/(tensor/(tensor|storage|buffer)|formats/(?!property)).*"),
                 QStringList());
    }

    void onlyThePlatformLayerKnowsTheSystem() {
        const QString pattern = "^#include <(sys/|unistd|fcntl|pthread|windows).*";
        QCOMPARE(linesMatching("engine", pattern) + linesMatching("ui", pattern) + linesMatching("app", pattern),
                 linesMatching("engine/platform", pattern));
    }
};

LOUPE_TEST(LayersTest)
#include "layers_test.moc"
