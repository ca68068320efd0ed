#define VOLK_IMPLEMENTATION
#include "engine/vulkan/handle.h"

namespace loupe::vulkan {
namespace {

std::string textOf(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the Vulkan driver is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory";
    case VK_ERROR_DEVICE_LOST: return "the device stopped answering, or was reset or removed";
    case VK_ERROR_INITIALIZATION_FAILED: return "the Vulkan driver could not start";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a Vulkan layer that was asked for is not installed";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan driver is installed";
    default: return "the Vulkan driver gave error " + std::to_string(result);
    }
}

} // namespace

Refusal::Refusal(VkResult code) : std::runtime_error(textOf(code)), result(code) {}

} // namespace loupe::vulkan
