#pragma once

#include "engine/health/finding.h"

#include <QCoreApplication>

namespace loupe {

/// FindingKinds in plain words.
struct FindingText {
    Q_DECLARE_TR_FUNCTIONS(FindingText)

public:
    /// Of a file: "2 tensors are tied".
    static QString headline(FindingKind kind, std::int64_t tensors, std::int64_t unusedBytes);

    /// Of one tensor: "Holds NaN".
    static QString remark(FindingKind kind);
    static QStringList remarks(FindingKinds findings);

    /// What it means, and what commonly causes it.
    static QString explanation(FindingKind kind);
};

} // namespace loupe
