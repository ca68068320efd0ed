#pragma once

#include "ui/common/theme.h"

#include <QIcon>

namespace loupe {

/// One of resources/icons, in a colour that follows the theme.
QIcon icon(const QString& name, QColor Theme::* colour = &Theme::text);
QIcon iconOf(Severity severity);

/// The mark of a shared storage, in that storage's colour.
QIcon storageIcon(std::int64_t storage);

} // namespace loupe
