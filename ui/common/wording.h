#pragma once

#include "engine/tensor/element.h"
#include "engine/tensor/layout.h"

#include <QString>

/// Values as the interface writes them.
namespace loupe::wording {

/// Text from a file, with its control characters made visible and an absurd length cut off.
QString plain(std::string_view text);

/// For a tool tip, which would otherwise take text that looks like markup for markup.
QString toolTip(const QString& text);

/// For the clipboard. Text that a spreadsheet would run as a formula gets a leading apostrophe.
QString inertInSpreadsheet(const QString& text);

/// Lets a label wrap a long name or path after its dots, underscores and slashes.
QString breakable(const QString& text);

/// Nearly every published model is "model.safetensors", so such a name gets that of its folder or its repository.
QString fileTitle(const QString& path);

/// `one` for a count of 1, and otherwise `many` with the count in place of %1.
QString plural(std::int64_t count, const QString& one, const QString& many);

QString count(std::int64_t value);
QString bytes(std::int64_t value);
QString bytes(double value);

/// "124 M"
QString roughCount(double value);
QString shape(const std::optional<Shape>& lengths);

/// "[37, 101]"
QString index(const Index& positions);
QString exact(const Element& value);
QString rounded(const Element& value, int digits = 4);

/// In at most that many characters, with as many of `digits` as fit. Empty if not even one does.
QString compact(double value, int digits, int characters);

/// A share of a whole, which never rounds to 0 % or 100 % unless it is.
QString percent(std::int64_t part, std::int64_t whole);

/// How many significant digits tell the ends of a range, and the ticks between them, apart.
int digitsFor(double low, double high);

} // namespace loupe::wording
