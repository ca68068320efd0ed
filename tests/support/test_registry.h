#pragma once

#include <QObject>

#include <memory>

/// Many classes of tests share one program, since each program links the whole engine.
namespace loupe::testing {

/// The tests of NAME_test.cpp go by NAME.
bool registerTest(const char* sourceFile, std::unique_ptr<QObject> (*make)()) noexcept;

/// Runs the class that the first argument names, and hands the others to Qt Test.
int runNamedTest(QStringList arguments);

} // namespace loupe::testing

#define LOUPE_TEST(Class)                                                                                              \
    [[maybe_unused]] static const bool registered##Class = loupe::testing::registerTest(                               \
        __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });
