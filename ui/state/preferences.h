#pragma once

#include "ui/common/theme.h"

#include <QByteArray>
#include <QStringList>

namespace loupe {

/// What the application remembers between runs, in an INI file.
struct Preferences {
    static QString defaultPath();

    /// A file that is missing or damaged gives the defaults.
    static Preferences read(const QString& path);

    /// Leaves keys that it does not know, which a later version may have written.
    void write(const QString& path) const;

    void addRecentFile(const QString& path);

    ThemeChoice theme = ThemeChoice::System;
    QStringList recentFiles; ///< The latest first.
    QByteArray geometry;
    QByteArray docks;
    QStringList history; ///< Of the console, the oldest first.
};

} // namespace loupe
