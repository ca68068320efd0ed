#pragma once

#include "app/cli/output.h"

namespace loupe::cli {

/// The command "devices".
void listDevices(bool json, Output& out);

} // namespace loupe::cli
