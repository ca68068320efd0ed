#pragma once

#include "engine/training/series.h"

#include <QCoreApplication>

namespace loupe {

/// One tensor of a run at one step, in plain words.
struct CellText {
    Q_DECLARE_TR_FUNCTIONS(CellText)

public:
    static QString figures(const training::Series& series, std::size_t row, std::size_t column);

    /// Its faults and warnings, and whose state it may be.
    static QStringList remarks(const training::Series& series, std::size_t row, std::size_t column);
};

} // namespace loupe
