#pragma once

#include "engine/script/values/value.h"

/// Values as text, in Python's ways. None of it depends on the locale.
namespace loupe::script {

/// As repr() and str().
std::string spellingOf(const Value& value);
std::string textOf(const Value& value);

/// As format(value, specification), and as `pattern % values`.
std::string formatted(const Value& value, std::string_view specification);
std::string percentFormatted(std::string_view pattern, const Values& values);

std::string quotedString(std::string_view text);

/// The shortest text that reads back as `number`. It has an exponent from `scientificFrom` up, and below 0.0001.
std::string floatText(double number, double scientificFrom = 1e16);

/// `part` spells each component.
std::string complexText(Complex number, const std::function<std::string(double)>& part);

/// `spell()`, or `cycle` if the container is being spelt already.
std::string spellContainer(const Object& container, std::string_view cycle, const std::function<std::string()>& spell);

/// Throws if the text outgrows the memory.
void appendText(std::string& text, std::string_view more);

/// Empty unless all of `text` is a number.
std::optional<double> parseReal(std::string_view text);

} // namespace loupe::script
