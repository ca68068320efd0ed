#define VOLK_IMPLEMENTATION
#include "engine/vulkan/handle.h"

#include "engine/platform/translation.h"

namespace loupe::vulkan {
namespace {

std::string textOf(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return translated("the Vulkan driver is out of memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return translated("the device is out of memory");
    case VK_ERROR_DEVICE_LOST: return translated("the device stopped answering, or was reset or removed");
    case VK_ERROR_INITIALIZATION_FAILED: return translated("the Vulkan driver could not start");
    case VK_ERROR_LAYER_NOT_PRESENT: return translated("a Vulkan layer that was asked for is not installed");
    case VK_ERROR_INCOMPATIBLE_DRIVER: return translated("no Vulkan driver is installed");
    default: return phrase("the Vulkan driver gave error {}", static_cast<int>(result));
    }
}

} // namespace

Refusal::Refusal(VkResult code) : std::runtime_error(textOf(code)), result(code) {}

} // namespace loupe::vulkan
