#pragma once

#include "engine/origin/file_tree.h"
#include "engine/origin/origin.h"

namespace loupe {

/// The latest version of the OCDBT database, TensorStore's B+ tree, whose manifest is `prefix` + "manifest.ocdbt"
/// beside `anchor`. A value in a data file that is missing or cut short throws when it is read.
std::shared_ptr<const FileTree> readOcdbt(const Origin& anchor, const std::string& prefix, const Job& job);

} // namespace loupe
