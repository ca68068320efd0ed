#include "ui/state/preferences.h"

#include <QSettings>
#include <QStandardPaths>

namespace loupe {
namespace {

constexpr int formatVersion = 1;
constexpr qsizetype mostRecentFiles = 8;

const QStringList& themeNames() {
    static const QStringList names = {"system", "light", "dark"}; // In the order of ThemeChoice.
    return names;
}

} // namespace

QString Preferences::defaultPath() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/tensorloupe/settings.ini";
}

Preferences Preferences::read(const QString& path) {
    const QSettings settings(path, QSettings::IniFormat);
    return {static_cast<ThemeChoice>(std::max<qsizetype>(0, themeNames().indexOf(settings.value("theme").toString()))),
            settings.value("recentFiles").toStringList().mid(0, mostRecentFiles),
            settings.value("window/geometry").toByteArray(), settings.value("window/docks").toByteArray(),
            settings.value("console/history").toStringList()};
}

void Preferences::write(const QString& path) const {
    QSettings settings(path, QSettings::IniFormat);
    settings.setValue("version", formatVersion);
    settings.setValue("theme", themeNames().at(static_cast<qsizetype>(theme)));
    settings.setValue("recentFiles", recentFiles);
    settings.setValue("window/geometry", geometry);
    settings.setValue("window/docks", docks);
    // The file is read before the window appears, so a pasted table of numbers stays out of it.
    QStringList entries = history;
    entries.removeIf([](const QString& entry) { return entry.size() > 10'000; });
    settings.setValue("console/history", entries);
}

void Preferences::addRecentFile(const QString& path) {
    recentFiles.removeAll(path);
    recentFiles.prepend(path);
    recentFiles = recentFiles.mid(0, mostRecentFiles);
}

} // namespace loupe
