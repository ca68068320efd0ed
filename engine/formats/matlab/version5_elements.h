#pragma once

#include "engine/formats/format.h"

namespace loupe::matlab {

/// Throws for what matio would take on trust: a file that is cut short, which it takes for one with fewer variables,
/// and an array that lists more members or bytes than it has, for all of which it would make room.
std::int64_t countVariables(const Input& input);

} // namespace loupe::matlab
