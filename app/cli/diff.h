#pragma once

#include "app/cli/output.h"
#include "engine/workspace/comparison.h"

namespace loupe::cli {

/// Prints how two files differ. Returns whether they agree as they are.
bool diff(TensorFile a, TensorFile b, const Comparison::Options& options, bool json, Output& out, std::FILE* err);

} // namespace loupe::cli
