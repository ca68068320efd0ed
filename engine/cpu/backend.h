#pragma once

#include "engine/kernel/backend.h"

namespace loupe::cpu {

/// It has every kernel.
const kernel::Backend& backend();

struct Call;

/// For kernel::Supplied: gives `body` the operands in plain memory on the host.
std::function<void(const kernel::Operands&)> onHost(std::function<void(const Call&)> body);

} // namespace loupe::cpu
