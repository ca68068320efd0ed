#pragma once

#include "app/cli/output.h"

namespace loupe::cli {

/// The command "lessons".
void listLessons(bool json, Output& out);

} // namespace loupe::cli
