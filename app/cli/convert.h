#pragma once

#include "app/cli/output.h"
#include "engine/convert/conversion.h"

namespace loupe::cli {

/// Converts, and warns of what the new file could not keep.
void convertFile(const Collection& from, const Conversion& conversion, const std::string& to, bool json, Output& out,
                 std::FILE* err);

} // namespace loupe::cli
