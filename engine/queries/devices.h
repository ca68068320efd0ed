#pragma once

#include "engine/catalog/catalog.h"
#include "engine/kernel/device_info.h"
#include "engine/platform/job.h"

namespace loupe {

/// It opens the Vulkan drivers.
struct DevicesQuery {
    using Result = kernel::DeviceList;
    static constexpr Priority priority = Priority::Background;

    Result run(const Catalog& catalog, const Job& job) const;
};

} // namespace loupe
