#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loupe {

class Job;
struct Collection;

/// What to take from a file, and how to change it on the way.
struct Conversion {
    std::vector<std::string> patterns; ///< Names or globs, or none for all.
    std::string slice;                 ///< As between Python's brackets. It applies to each tensor.
    std::string dtype;
};

struct Converted {
    std::int64_t tensors = 0;
    std::vector<std::string> remarks; ///< What the new file could not keep, one for each kind of loss.
};

/// The types that can be cast to.
std::vector<std::string_view> castTypeNames();

/// Streams the tensors into a file of the format that its extension names, which appears only once it is whole.
Converted convert(const Collection& from, const Conversion& conversion, const std::filesystem::path& to,
                  const Job& job);

} // namespace loupe
