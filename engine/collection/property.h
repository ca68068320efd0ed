#pragma once

#include <string>

namespace loupe {

/// A piece of metadata, or a value that is not a tensor, as text.
struct Property {
    std::string name;
    std::string value;
};

} // namespace loupe
