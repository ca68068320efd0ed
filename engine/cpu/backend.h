#pragma once

#include "engine/kernel/backend.h"

namespace loupe::cpu {

/// It has every kernel.
const kernel::Backend& backend();

} // namespace loupe::cpu
