#include "tests/support/checks.h"
#include "tests/support/sample_files.h"

#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QtEndian>

using namespace loupe::testing;

/// The application's own command line.
class LaunchTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    QString m_errors;

    int screenshot(const QString& name, QStringList arguments) {
        QProcess process;
        process.start(QCoreApplication::applicationDirPath() + "/../bin/tensorloupe",
                      arguments << "--screenshot" << m_folder.filePath(name));
        process.waitForFinished(-1);
        m_errors = process.readAllStandardError();
        return process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
    }

private slots:
    void savesWhatWasAskedFor() {
        QCOMPARE(screenshot("overview.png", {"--sample", "--size", "1100x700"}), 0);
        const QByteArray overview = readFile(m_folder.filePath("overview.png"));
        QCOMPARE(qFromBigEndian<quint32>(overview.constData() + 16), 1100); // The width in a PNG's header.
        QCOMPARE(screenshot("tensor.png", {"--sample", "--size", "1100x700", "--tab", "tensor"}), 0);
        QCOMPARE(screenshot("named.png", {"--sample", "--size", "1100x700", "--tensor", "history.loss"}), 0);
        QCOMPARE(QSet({overview, readFile(m_folder.filePath("tensor.png")), readFile(m_folder.filePath("named.png"))})
                     .size(),
                 3);
    }

    void theManualPagesHaveEveryCommandAndOption() {
        for (const QString program : {"tensorloupe", "tensorloupe-cli"}) {
            const auto helpOf = [&](QStringList arguments) {
                QProcess process;
                process.start(QCoreApplication::applicationDirPath() + "/../bin/" + program, arguments << "--help");
                process.waitForFinished(-1);
                return QString::fromUtf8(process.readAllStandardOutput());
            };
            const QString page = readFile(LOUPE_SOURCE_DIR "/installer/linux/" + program + ".1").replace("\\-", "-");
            QString help = helpOf({});
            for (const auto& command : QRegularExpression(R"(\n  ([a-z]+)  )").globalMatch(helpOf({}))) {
                LOUPE_VERIFY_CONTAINS(page, ' ' + command.captured(1));
                help += helpOf({command.captured(1)});
            }
            LOUPE_VERIFY_CONTAINS(help, "--backend");
            for (const auto& option : QRegularExpression("--[a-z-]+").globalMatch(help))
                LOUPE_VERIFY_CONTAINS(page, option.captured());
        }
    }

    void runsAScriptOnTheOpenFiles() {
        const QString script = writeFile(m_folder.filePath("a.py"), "twice = history.loss * 2");
        QCOMPARE(screenshot("script.png", {"--sample", "--script", script, "--tensor", "twice"}), 0);
        QCOMPARE(screenshot("script.png", {"--script", script}), 2);
        LOUPE_VERIFY_CONTAINS(m_errors, "a.py:1: 'history' is not defined");
    }

    void opensALessonOrAWorkspace() {
        QCOMPARE(screenshot("first.png", {"--lesson", "strides"}), 0);
        QCOMPARE(screenshot("second.png", {"--lesson", "strides", "--step", "2"}), 0);
        QVERIFY(readFile(m_folder.filePath("first.png")) != readFile(m_folder.filePath("second.png")));
        QCOMPARE(
            screenshot("workspace.png", {fixture("workspaces/version-1.loupe"), "--tensor", "a", "--tab", "storage"}),
            0);
    }

    void failsWithStatusTwo_data() {
        QTest::addColumn<QString>("picture");
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("cause");
        QTest::newRow("file") << "a.png" << QStringList{"--sample", "absent.pt"} << "absent.pt: ";
        QTest::newRow("tensor") << "a.png" << QStringList{"--sample", "--tensor", "absent"}
                                << "no tensor is named \"absent\"";
        QTest::newRow("tab") << "a.png" << QStringList{"--sample", "--tab", "absent"} << "--tab";
        QTest::newRow("lesson") << "a.png" << QStringList{"--lesson", "absent"} << "no lesson \"absent\"";
        QTest::newRow("folder") << "absent/a.png" << QStringList() << "cannot write";
    }

    void failsWithStatusTwo() {
        QFETCH(QString, picture);
        QFETCH(QStringList, arguments);
        QFETCH(QString, cause);
        QCOMPARE(screenshot(picture, arguments), 2);
        LOUPE_VERIFY_CONTAINS(m_errors, cause);
    }
};

LOUPE_TEST(LaunchTest)
#include "launch_test.moc"
