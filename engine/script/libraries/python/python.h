#pragma once

#include "engine/script/values/dict.h"

/// What several files of bindings use.
namespace loupe::script::python {

inline constexpr std::string_view whitespace = " \t\n\r\f\v";

std::string stripped(std::string_view text, std::string_view letters, bool left = true, bool right = true);
std::string joined(const Values& items, std::string_view separator, std::string (*spell)(const Value&));

/// Stable, and safe even if `isBefore` contradicts itself, as a script's may.
Values mergeSorted(Values items, const std::function<bool(const Value&, const Value&)>& isBefore);
Values sortedByKey(Values items, const Value& key, bool reverse);

/// From another dict, or from pairs.
void update(Dict& dict, const Value& entries);

double secondsNow();

} // namespace loupe::script::python
