#pragma once

#include "app/cli/output.h"
#include "engine/workspace/conversion.h"

namespace loupe::cli {

/// Converts, and warns of what the new file could not keep.
void convertFile(const TensorFile& from, const Conversion& conversion, const std::string& to, bool json, Output& out,
                 std::FILE* err);

} // namespace loupe::cli
