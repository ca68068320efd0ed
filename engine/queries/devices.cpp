#include "engine/queries/devices.h"

#include "engine/ops/backends.h"

namespace loupe {

kernel::DeviceList DevicesQuery::run(const Catalog& /*catalog*/, const Job& /*job*/) const {
    return ops::listDevices();
}

} // namespace loupe
