#pragma once

#include <volk.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace loupe::vulkan {

/// Thrown by check(), so that whoever knows what was being done can say so.
struct Refusal : std::runtime_error {
    explicit Refusal(VkResult code);

    bool isOutOfMemory() const {
        return result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY;
    }

    VkResult result;
};

inline void check(VkResult result) {
    if (result < VK_SUCCESS)
        throw Refusal(result);
}

/// A handle that is destroyed with its last owner.
template <typename Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <typename Info, typename Handle>
Owned<Handle>
make(VkDevice device, VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
     void(VKAPI_PTR* destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const std::type_identity_t<Info>& info) {
    Handle handle = VK_NULL_HANDLE;
    check(create(device, &info, nullptr, &handle));
    return {handle, [=](Handle owned) { destroy(device, owned, nullptr); }};
}

/// Calls one of the functions that give a count, and then that many items.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> listed(Function function, Arguments... arguments) {
    std::uint32_t count = 0;
    function(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    function(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

} // namespace loupe::vulkan
