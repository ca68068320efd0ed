#pragma once

#include "engine/script/language.h"

#include <QString>

#include <optional>

namespace loupe {

/// Whether pasted text is code rather than a table.
bool looksLikeCode(const QString& text);

/// The language that alone has a line that starts like one of these.
std::optional<script::Language> languageOf(const QString& code);

} // namespace loupe
