#pragma once

#include "engine/formats/zarr/metadata.h"
#include "engine/origin/file_tree.h"

namespace loupe::zarr {

/// The tensors of the array at `prefix`, each named by no more than the suffix of its field.
std::vector<TensorEntry> tensorsOf(const Metadata& metadata, std::shared_ptr<const FileTree> store, std::string prefix,
                                   const Job& job);

} // namespace loupe::zarr
