#pragma once

#include "engine/kernel/backend.h"
#include "engine/kernel/device_info.h"
#include "engine/kernel/kept_weights.h"
#include "engine/ops/backend_choice.h"

namespace loupe::vulkan {
class Backend;
}

namespace loupe::ops {

/// The Vulkan devices. The first call opens the loader and its drivers, which takes a moment.
kernel::DeviceList listDevices();

/// Whether the time that a GPU saves on this kernel outweighs the transfers.
bool paysOnGpu(const kernel::Attributes& attributes, const kernel::Operands& operands);

/// Picks the back end for each kernel, and keeps the devices open that it has picked.
class Backends {
public:
    struct Pick {
        const kernel::Backend* backend;
        std::string_view fallback = {}; ///< Why it is the CPU, though Vulkan was chosen.
    };

    Backends();
    ~Backends();

    /// Takes these for the machine's devices, such as those that are listed but with lower limits.
    void pretend(kernel::DeviceList devices) { m_list = std::move(devices); }

    /// The device that a choice of Vulkan stands for. It opens it, and throws if that cannot be done.
    const kernel::DeviceInfo& open(const BackendChoice& choice);

    Pick pick(const BackendChoice& choice, const kernel::Attributes& attributes, const kernel::Operands& operands);

    kernel::KeptWeights& weights() { return m_weights; }

    /// Waits for the devices. Throws if one is lost meanwhile.
    void finish();
    /// Lets go of the devices that were lost, to open them again on need. False if there were none.
    bool forgetLost();
    /// Gives back what is only kept for speed.
    void rest();

private:
    const kernel::DeviceList& list();
    const kernel::DeviceInfo* bestDevice();
    const vulkan::Backend& backendOf(const kernel::DeviceInfo& device);
    const kernel::Backend* gpuWorthUsing(const kernel::Attributes& attributes, const kernel::Operands& operands);

    std::optional<kernel::DeviceList> m_list;
    std::map<int, std::unique_ptr<vulkan::Backend>> m_open;
    kernel::KeptWeights m_weights;
    bool m_autoHasGivenUp = false;
};

} // namespace loupe::ops
