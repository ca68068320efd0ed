#include "engine/vulkan/device.h"

#include "engine/platform/text.h"

namespace loupe::vulkan {
namespace {

Adapter adapterFor(const Instance& instance, const kernel::DeviceInfo& info) {
    if (info.index >= std::ssize(instance.adapters()) || instance.adapters()[info.index].info.name != info.name)
        throw Refusal(VK_ERROR_DEVICE_LOST);
    Adapter adapter = instance.adapters()[info.index];
    adapter.info = info;
    return adapter;
}

Owned<VkDevice> opened(const Adapter& adapter) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, adapter.queueFamily, 1, &priority};
    const VkPhysicalDeviceFeatures features{.shaderStorageBufferArrayDynamicIndexing = VK_TRUE,
                                            .shaderFloat64 = adapter.info.hasFloat64,
                                            .shaderInt64 = adapter.info.hasInt64};
    const char* const subset = "VK_KHR_portability_subset";
    const VkDeviceCreateInfo creation{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue,
                                      .enabledExtensionCount = adapter.isPortabilitySubset,
                                      .ppEnabledExtensionNames = &subset,
                                      .pEnabledFeatures = &features};
    VkDevice device = VK_NULL_HANDLE;
    check(vkCreateDevice(adapter.handle, &creation, nullptr, &device));
    return {device, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
}

} // namespace

Device::Device(const kernel::DeviceInfo& info)
    : m_instance(Instance::shared()), m_adapter(adapterFor(*m_instance, info)), m_handle(opened(m_adapter)),
      m_allocator(handle(), m_adapter), m_pipelines(handle(), m_adapter), m_queue(handle(), m_adapter, m_pipelines) {}

Span Device::spanOf(std::int64_t size) {
    for (const bool hasMadeRoom : {false, true}) {
        if (hasMadeRoom) {
            m_queue.finish();
            m_allocator.dropEmptyChunks();
        }
        try {
            return m_allocator.allocate(size);
        } catch (const Refusal& refusal) {
            if (!refusal.isOutOfMemory())
                throw;
        }
    }
    throw Declined(
        phrase("{} is out of memory: tensors take {} of its {}, and {} more are needed; delete some, or use the CPU",
               info().name, byteSize(m_allocator.bytesInUse()), byteSize(m_allocator.budget()), byteSize(size)));
}

std::shared_ptr<Block> Device::newBlock(std::int64_t size, Filling filling) {
    auto block = std::make_shared<Block>(shared_from_this(), spanOf(size));
    if (filling == Filling::Zeros)
        m_queue.fillWithZeros(block->span());
    return block;
}

std::shared_ptr<DeviceMemory> Device::allocate(std::int64_t size, Filling filling) {
    return newBlock(size, filling);
}

void Block::upload(std::int64_t offset, ByteView bytes, const Job& job) {
    m_device->queue().upload(bytes, m_span.part(offset, std::ssize(bytes)), job);
}

void Block::download(std::int64_t offset, Bytes out, const Job& job) const {
    m_device->queue().download(m_span.part(offset, std::ssize(out)), out, job);
}

std::shared_ptr<DeviceMemory> Block::duplicate() const {
    std::shared_ptr<Block> copy = m_device->newBlock(m_span.range.size(), Filling::Blank);
    m_device->queue().copy(m_span, copy->span());
    return copy;
}

} // namespace loupe::vulkan
