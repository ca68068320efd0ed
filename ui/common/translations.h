#pragma once

#include <QLocale>

namespace loupe {

/// Puts Qt's words, the window's and the engine's in that language, as far as there are files for it. Ours are in
/// `folder`. Call it before any window is made.
void installTranslations(const QLocale& locale, const QString& folder);

} // namespace loupe
