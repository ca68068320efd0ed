#pragma once

#include "engine/workspace/concerns.h"

#include <QCoreApplication>

namespace loupe {

/// Concerns in plain words.
struct ConcernText {
    Q_DECLARE_TR_FUNCTIONS(ConcernText)

public:
    /// Of a file: "2 tensors are tied".
    static QString headline(Concern concern, std::int64_t tensors, std::int64_t unusedBytes);

    /// Of one tensor: "Holds NaN".
    static QString remark(Concern concern);
    static QStringList remarks(Concerns concerns);

    /// What it means, and what commonly causes it.
    static QString explanation(Concern concern);
};

} // namespace loupe
