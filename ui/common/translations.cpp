#include "ui/common/translations.h"

#include "engine/platform/translation.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QTranslator>

namespace loupe {

void installTranslations(const QLocale& locale, const QString& folder) {
    for (const auto& [name, place] :
         {std::pair("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath)), std::pair("tensorloupe", folder)}) {
        auto* translator = new QTranslator(QCoreApplication::instance());
        if (translator->load(locale, name, "_", place))
            QCoreApplication::installTranslator(translator);
    }
    // The engine's words have no context.
    setTranslator(
        [](const std::string& english) { return QCoreApplication::translate("", english.c_str()).toStdString(); });
}

} // namespace loupe
