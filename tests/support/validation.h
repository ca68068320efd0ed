#pragma once

#include <QStringList>

namespace loupe::testing {

/// Has Vulkan's validation layer watch every device that is opened from now on.
void startValidating();

/// What it has said since the last call.
QStringList takeValidationMessages();

} // namespace loupe::testing
