#pragma once

#include "engine/origin/file_tree.h"

#include <map>

namespace loupe {

using SourcesByKey = std::map<std::string, SourcePtr>;

/// A tree of files that are all known beforehand.
std::shared_ptr<const FileTree> sourceTree(SourcesByKey files);

class ZipArchive;

/// Of the members under `root`.
std::shared_ptr<const FileTree> zipTree(const ZipArchive& zip, std::string_view root, const Job& job);

} // namespace loupe
