#include "tests/support/test_registry.h"

#include <QApplication>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setAttribute(Qt::AA_Use96Dpi);
    return loupe::testing::runNamedTest(QApplication::arguments());
}
