#pragma once

#include "app/cli/output.h"
#include "engine/health/check.h"

namespace loupe::cli {

/// As one JSON object. `path` is what the user gave.
void writeFindingRecord(const CheckReport::Entry& entry, std::string_view path, Output& out);

} // namespace loupe::cli
