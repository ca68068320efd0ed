#pragma once

#include <filesystem>
#include <vector>

namespace loupe {

class Job;
struct Collection;

/// The file that holds, or indexes, the weights in a model's folder. Throws if there is none, or no clear choice.
std::filesystem::path findModelIn(const std::filesystem::path& folder);

/// The files of tensors that lie directly in `folder` and are no part of `model`, such as an optimizer's.
std::vector<std::filesystem::path> neighboursOf(const Collection& model, const std::filesystem::path& folder);

/// All that holds tensors at any depth, by its name, also in formats that cannot be read. An index comes before its
/// shards, and a folder that is one store stands for all within it. Tables and images count only if there is no more.
std::vector<std::filesystem::path> tensorFilesUnder(const std::filesystem::path& folder, const Job& job);

} // namespace loupe
