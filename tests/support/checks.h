#pragma once

#include "engine/platform/error.h"
#include "tests/support/test_registry.h"

#include <QTest>

namespace loupe::testing {

/// The message of the Error that `run` throws, or nothing if it throws none.
template <typename Run>
QString errorOf(const Run& run) {
    try {
        run();
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}

} // namespace loupe::testing

/// On failure, shows the text that should have held the part.
#define LOUPE_VERIFY_CONTAINS(text, part)                                                                              \
    do {                                                                                                               \
        const QString& whole = (text);                                                                                 \
        QVERIFY2(whole.contains(part), qPrintable('"' + whole + "\" lacks \"" + (part) + '"'));                        \
    } while (false)
