#pragma once

#include <string>
#include <vector>

namespace loupe::script {

/// "; did you mean 'NAME'?" with the nearest of `known`, or nothing if none is near.
std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

} // namespace loupe::script
