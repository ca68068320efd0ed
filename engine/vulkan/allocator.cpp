#include "engine/vulkan/allocator.h"

#include "engine/platform/checked.h"

namespace loupe::vulkan {
namespace {

constexpr std::int64_t sharedChunkBytes = 64 << 20;
constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

/// Of the types that have what is needed, the first that also has what is welcome. Drivers list the best first.
std::uint32_t memoryTypeFor(const Adapter& adapter, std::uint32_t allowed, Chunk::Use use) {
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(adapter.handle, &memory);
    const VkMemoryPropertyFlags needed = use == Chunk::Use::Device ? 0 : mappable;
    const VkMemoryPropertyFlags welcome = use == Chunk::Use::Download ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                          : use == Chunk::Use::Upload ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
                                                                      : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    for (const VkMemoryPropertyFlags wanted : {needed | welcome, needed})
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type)
            if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
                return type;
    throw Refusal(VK_ERROR_INITIALIZATION_FAILED);
}

} // namespace

Chunk::Chunk(VkDevice device, const Adapter& adapter, std::int64_t bytes, Use use)
    : size(bytes),
      buffer(make(device, vkCreateBuffer, vkDestroyBuffer,
                  {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                   .size = static_cast<VkDeviceSize>(bytes),
                   .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                            VkBufferUsageFlags(use == Use::Parameters ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                                                                      : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)})) {
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device, buffer.get(), &needs);
    memory = make(device, vkAllocateMemory, vkFreeMemory,
                  {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                   memoryTypeFor(adapter, needs.memoryTypeBits, use)});
    check(vkBindBufferMemory(device, buffer.get(), memory.get(), 0));
    if (use != Use::Device)
        check(vkMapMemory(device, memory.get(), 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&mapped)));
}

Span Allocator::allocate(std::int64_t size) {
    size = divideRoundingUp(std::max<std::int64_t>(size, 1), alignment) * alignment;
    const std::int64_t chunkBytes = std::max(size, std::min(sharedChunkBytes, m_adapter->info.memory / 16));
    const std::scoped_lock lock(m_mutex);
    const auto take = [&](Arena& arena, std::int64_t begin) {
        arena.used.add({begin, begin + size});
        m_inUse += size;
        return Span{arena.chunk, {begin, begin + size}};
    };
    for (Arena& arena : m_arenas) {
        if (arena.chunk->size > 2 * chunkBytes) // A small part would keep all of it from being given back.
            continue;
        for (const Range gap : arena.used.gapsIn({0, arena.chunk->size}))
            if (gap.size() >= size)
                return take(arena, gap.begin);
    }
    // Some drivers would go beyond the budget, and page.
    if (m_reserved + chunkBytes > budget())
        throw Refusal(VK_ERROR_OUT_OF_DEVICE_MEMORY);
    m_arenas.push_back({std::make_shared<Chunk>(m_device, *m_adapter, chunkBytes, Chunk::Use::Device)});
    m_reserved += chunkBytes;
    return take(m_arenas.back(), 0);
}

std::int64_t Allocator::budget() const {
    const std::int64_t whole = m_adapter->info.memory;
    return std::min(whole, m_reserved + m_adapter->spareBytes().value_or(whole));
}

void Allocator::release(const Span& span) {
    const std::scoped_lock lock(m_mutex);
    std::ranges::find(m_arenas, span.chunk, &Arena::chunk)->used.remove(span.range);
    m_inUse -= span.range.size();
}

void Allocator::dropEmptyChunks() {
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_arenas, [&](const Arena& arena) {
        m_reserved -= arena.used.empty() ? arena.chunk->size : 0;
        return arena.used.empty();
    });
}

} // namespace loupe::vulkan
