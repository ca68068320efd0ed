#pragma once

#include "engine/script/values/operators.h"

/// The same values under JavaScript's rules. An object is a Dict, an array a List, and undefined and null are None.
namespace loupe::script::javascript {

/// JavaScript has one kind of number. A whole one is held as an integer, so that it can be an index or a length.
Value number(double value);
double toNumber(const Value& value);
bool truthOf(const Value& value);

Value apply(Operator op, const Value& a, const Value& b);
Value apply(Operator op, const Value& operand);

/// These give undefined for what is not there, and make room for it.
Value item(const Value& container, const Value& key);
void setItem(const Value& container, const Value& key, const Value& value);

/// As String(value).
std::string textOf(const Value& value);
std::string numberText(double value);

/// As console.log shows it, on one line.
std::string inspected(const Value& value);

} // namespace loupe::script::javascript
