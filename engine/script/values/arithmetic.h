#pragma once

#include "engine/script/values/operators.h"

#include <compare>

namespace loupe::script {

/// Whether the comparison `op` holds of two values that are so ordered.
bool holds(Operator op, std::partial_ordering order);

/// Python's arithmetic and comparisons of two plain numbers. An integer beyond 64 bits is an error.
Value arithmetic(Operator op, const Value& a, const Value& b);

/// Towards zero. Throws for what no integer of 64 bits holds.
std::int64_t truncated(double number);

} // namespace loupe::script
