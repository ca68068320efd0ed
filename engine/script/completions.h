#pragma once

#include <string>
#include <vector>

namespace loupe::script {

struct Completions {
    std::string typed; ///< The end of the line that each name starts with.
    std::vector<std::string> names;
};

} // namespace loupe::script
