#pragma once

#include "engine/origin/file_tree.h"

namespace loupe {

class ZipArchive;

/// Of the members under `root`.
std::shared_ptr<const FileTree> zipTree(const ZipArchive& zip, std::string_view root, const Job& job);

} // namespace loupe
