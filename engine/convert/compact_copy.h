#pragma once

#include <filesystem>
#include <string>

namespace loupe {

class Job;

/// Writes a file again, in its own format or else as .pt, without the bytes that no tensor uses. Tensors that overlap
/// still do. Where no strides can skip such bytes, as between a row and a column that cross, they are written as zeros.
/// Returns what else differs from the original, in sentences, if anything does.
std::string writeCompactCopy(const std::filesystem::path& original, const std::filesystem::path& copy, const Job& job);

} // namespace loupe
