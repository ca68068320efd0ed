#include "tests/support/test_registry.h"

#include <QFileInfo>
#include <QMap>
#include <QTest>

namespace loupe::testing {
namespace {

QMap<QString, std::unique_ptr<QObject> (*)()>& testsByName() {
    static QMap<QString, std::unique_ptr<QObject> (*)()> tests;
    return tests;
}

} // namespace

bool registerTest(const char* sourceFile, std::unique_ptr<QObject> (*make)()) noexcept {
    const QString name = QFileInfo(sourceFile).fileName().remove("_test.cpp");
    if (testsByName().contains(name))
        qFatal("two tests are named %s", qPrintable(name));
    testsByName().insert(name, make);
    return true;
}

int runNamedTest(QStringList arguments) {
    if (!testsByName().contains(arguments.value(1))) {
        qCritical("usage: %s NAME [options of Qt Test]\nNAME is one of: %s", qPrintable(arguments.first()),
                  qPrintable(testsByName().keys().join(' ')));
        return 2;
    }
    const std::unique_ptr<QObject> test = testsByName().value(arguments.takeAt(1))();
    return QTest::qExec(test.get(), arguments);
}

} // namespace loupe::testing
