#include "engine/vulkan/instance.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"
#include "engine/vulkan/backend.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace loupe::vulkan {
namespace {

using Kind = kernel::DeviceInfo::Kind;

std::mutex loaderMutex;
void (*validationListener)(const char*) = nullptr;

bool has(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& each) { return each.extensionName == name; });
}

VKAPI_ATTR VkBool32 VKAPI_CALL onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                         VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
    validationListener(data->pMessage);
    return VK_FALSE;
}

Kind kindOf(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return Kind::Discrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return Kind::Integrated;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return Kind::Virtual;
    default: return Kind::Software;
    }
}

std::size_t largestLocalHeap(const VkPhysicalDeviceMemoryProperties& memory) {
    const std::span heaps(memory.memoryHeaps, memory.memoryHeapCount);
    const auto localSize = [](const VkMemoryHeap& heap) {
        return heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? heap.size : 0;
    };
    return std::ranges::max_element(heaps, {}, localSize) - heaps.begin();
}

void describeAbilities(Adapter& adapter) {
    VkPhysicalDeviceVulkan12Properties later{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties earlier{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &later};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &earlier};
    vkGetPhysicalDeviceProperties2(adapter.handle, &all);
    VkPhysicalDeviceFeatures features{};
    vkGetPhysicalDeviceFeatures(adapter.handle, &features);
    const auto families = listed<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, adapter.handle);
    const auto family =
        std::ranges::find_if(families, [](const auto& each) { return each.queueFlags & VK_QUEUE_COMPUTE_BIT; });

    const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
    kernel::DeviceInfo& info = adapter.info;
    for (const auto& [isMet, need] : std::initializer_list<std::pair<bool, std::string>>{
             {family != families.end(), translated("a queue that computes")},
             {(earlier.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT) != 0,
              translated("subgroup arithmetic")},
             {later.shaderSignedZeroInfNanPreserveFloat32, translated("NaN and infinities")},
             {features.shaderStorageBufferArrayDynamicIndexing, translated("arrays of buffers")},
             {limits.maxComputeWorkGroupInvocations >= 256 && limits.maxComputeWorkGroupSize[0] >= 256,
              translated("groups of 256")},
             {limits.maxComputeSharedMemorySize >= 18 << 10, translated("18 KiB of shared memory")}})
        if (!isMet)
            return void(info.unusable = phrase("it lacks {}", need));

    adapter.queueFamily = static_cast<std::uint32_t>(family - families.begin());
    adapter.timestampBits = family->timestampValidBits;
    const auto extensions =
        listed<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, adapter.handle, nullptr);
    adapter.isPortabilitySubset = has(extensions, "VK_KHR_portability_subset");
    info.tellsBudget = has(extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    info.driver = printable(fmt::format("{} {}", +later.driverName, +later.driverInfo));
    info.hasFloat64 = features.shaderFloat64 && later.shaderSignedZeroInfNanPreserveFloat64;
    info.hasInt64 = features.shaderInt64;
    info.hasTimestamps = adapter.timestampBits > 0;
    info.subgroupSize = static_cast<int>(earlier.subgroupSize);
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(adapter.handle, &memory);
    info.memory = static_cast<std::int64_t>(memory.memoryHeaps[largestLocalHeap(memory)].size);
    info.largestAllocation =
        static_cast<std::int64_t>(std::min<VkDeviceSize>(earlier.maxMemoryAllocationSize, info.memory));
    info.largestBinding = std::min<std::int64_t>(limits.maxStorageBufferRange, 1 << 30); // Addresses are int32.
    info.mostWork = info.kind == Kind::Software ? 1 << 23 : info.kind == Kind::Discrete ? 1 << 29 : 1 << 27;
}

Adapter adapterOf(VkPhysicalDevice device, int index) {
    Adapter adapter{device};
    vkGetPhysicalDeviceProperties(device, &adapter.properties);
    const std::uint32_t version = adapter.properties.apiVersion;
    adapter.info = {.index = index,
                    .name = printable(+adapter.properties.deviceName),
                    .apiVersion = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                                              VK_API_VERSION_PATCH(version)),
                    .kind = kindOf(adapter.properties.deviceType)};
    if (version < VK_API_VERSION_1_2)
        adapter.info.unusable = translated("it lacks Vulkan 1.2");
    else
        describeAbilities(adapter);
    return adapter;
}

} // namespace

std::optional<std::int64_t> Adapter::spareBytes() const {
    if (!info.tellsBudget)
        return std::nullopt;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 memory{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &heaps};
    vkGetPhysicalDeviceMemoryProperties2(handle, &memory);
    const std::size_t heap = largestLocalHeap(memory.memoryProperties);
    return static_cast<std::int64_t>(heaps.heapBudget[heap] - std::min(heaps.heapUsage[heap], heaps.heapBudget[heap]));
}

void validateFromNowOn(void (*listener)(const char* message)) {
    validationListener = listener;
}

Instance::Instance() {
    static const bool hasLoader = volkInitialize() == VK_SUCCESS;
    if (!hasLoader)
        throw Error(Error::Kind::System, translated("the Vulkan loader is not installed"));

    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "TensorLoupe",
                                        .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo creation{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    std::vector<const char*> extensions;
    if (has(listed<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr),
            VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        creation.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    const char* const layer = "VK_LAYER_KHRONOS_validation";
    const VkValidationFeatureEnableEXT synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT validation{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronization};
    if (validationListener) {
        extensions.insert(extensions.end(),
                          {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
        creation.pNext = &validation;
        creation.enabledLayerCount = 1;
        creation.ppEnabledLayerNames = &layer;
    }
    creation.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
    creation.ppEnabledExtensionNames = extensions.data();
    VkInstance instance = VK_NULL_HANDLE;
    check(vkCreateInstance(&creation, nullptr, &instance));
    volkLoadInstance(instance);
    m_handle = {instance, [](VkInstance owned) { vkDestroyInstance(owned, nullptr); }};

    if (validationListener) {
        const VkDebugUtilsMessengerCreateInfoEXT listening{
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity =
                VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType =
                VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
            .pfnUserCallback = onMessage};
        VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
        check(vkCreateDebugUtilsMessengerEXT(instance, &listening, nullptr, &messenger));
        m_messenger = {messenger,
                       [instance](auto owned) { vkDestroyDebugUtilsMessengerEXT(instance, owned, nullptr); }};
    }
    for (VkPhysicalDevice device : listed<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance))
        m_adapters.push_back(adapterOf(device, static_cast<int>(m_adapters.size())));
}

// volk keeps its functions in globals, so one instance must not be made while another is destroyed.
std::shared_ptr<const Instance> Instance::shared() {
    static std::weak_ptr<const Instance> open;
    const std::scoped_lock lock(loaderMutex);
    std::shared_ptr<const Instance> instance = open.lock();
    if (!instance)
        open = instance = {new Instance, [](const Instance* closed) {
                               const std::scoped_lock closing(loaderMutex);
                               delete closed;
                           }};
    return instance;
}

kernel::DeviceList listDevices() {
    kernel::DeviceList list;
    try {
        const std::shared_ptr<const Instance> instance = Instance::shared();
        for (const Adapter& adapter : instance->adapters())
            list.devices.push_back(adapter.info);
        if (list.devices.empty())
            list.problem = translated("no Vulkan driver has found a device");
    } catch (const std::runtime_error& error) {
        list.problem = error.what();
    }
    return list;
}

} // namespace loupe::vulkan
