#pragma once

#include <string>

namespace loupe {

/// Something that was left out of a file, or had to be guessed, and that no tensor's own entry tells.
struct Caveat {
    std::string text;
    bool hidesValues = false; ///< Whether there may be tensors that were not read.
};

} // namespace loupe
