#pragma once

#include "engine/kernel/backend.h"
#include "engine/kernel/device_info.h"

/// The Vulkan back end. Its loader is opened only when one of these is called.
namespace loupe::vulkan {

class Device;

kernel::DeviceList listDevices();

/// Why a kernel cannot run on that device, or is better off on the CPU. Empty if it can run there.
std::string_view fallbackReasonFor(const kernel::DeviceInfo& device, const kernel::Attributes& attributes,
                                   const kernel::Operands& operands);

/// Whether it is a small part of a large storage, which is not worth bringing to a device for it.
bool isLittleOfHostMemory(const Tensor& tensor);

/// The kernels of one device. They return once their work is queued.
class Backend : public kernel::Backend {
public:
    /// Throws if the device cannot be opened. Those that are made for the same `info` share it.
    explicit Backend(const kernel::DeviceInfo& info);

    Device& device() const { return *m_device; }
    bool isLost() const;
    std::int64_t freeBytes() const;

    /// Waits for all that is queued.
    void finish() const;
    /// Gives the driver back the memory that no tensor has, and saves the pipelines.
    void rest() const;

private:
    std::shared_ptr<Device> m_device;
};

/// Has the Khronos validation layer, with its checks of synchronization, watch the devices that are opened afterwards.
void validateFromNowOn(void (*listener)(const char* message));

} // namespace loupe::vulkan
