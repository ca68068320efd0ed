#pragma once

#include "engine/kernel/device_info.h"
#include "engine/vulkan/handle.h"

#include <optional>

namespace loupe::vulkan {

struct Adapter {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    std::uint32_t queueFamily;
    std::uint32_t timestampBits;
    bool isPortabilitySubset; ///< As MoltenVK's are.
    kernel::DeviceInfo info;

    /// How much more this process should allocate, given what others take. Empty if the driver does not tell.
    std::optional<std::int64_t> spareBytes() const;
};

/// The loader and its drivers. They are opened on first need, and closed with their last user.
class Instance {
public:
    /// Throws if there is no loader, or no driver.
    static std::shared_ptr<const Instance> shared();

    const std::vector<Adapter>& adapters() const { return m_adapters; }

private:
    Instance();

    Owned<VkInstance> m_handle;
    Owned<VkDebugUtilsMessengerEXT> m_messenger;
    std::vector<Adapter> m_adapters;
};

} // namespace loupe::vulkan
