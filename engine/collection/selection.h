#pragma once

#include "engine/collection/collection.h"

namespace loupe {

/// The tensors that `patterns` name, in the file's order: each is an exact name if there is one, and else a glob.
/// No patterns name all. `advice` ends the error for a pattern that names nothing.
std::vector<const TensorEntry*> selectTensors(const Collection& file, const std::vector<std::string>& patterns,
                                              std::string_view advice = {});

} // namespace loupe
