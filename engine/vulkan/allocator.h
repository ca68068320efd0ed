#pragma once

#include "engine/platform/range_set.h"
#include "engine/vulkan/instance.h"

#include <atomic>
#include <mutex>

namespace loupe::vulkan {

/// One allocation of the driver's, with a buffer over all of it.
struct Chunk {
    enum class Use : std::uint8_t { Device, Parameters, Upload, Download };

    Chunk(VkDevice device, const Adapter& adapter, std::int64_t bytes, Use use);

    std::int64_t size;
    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> buffer;
    std::byte* mapped = nullptr; ///< Unless it is for the device alone.
};

struct Span {
    std::shared_ptr<const Chunk> chunk;
    Range range;

    Span part(std::int64_t offset, std::int64_t size) const {
        return {chunk, {range.begin + offset, range.begin + offset + size}};
    }
};

/// Hands out parts of large chunks, since a driver's allocations are few and slow. Thread-safe.
///
/// A part may be handed out again while the device still works on it, because commands on the same memory run in order.
class Allocator {
public:
    static constexpr std::int64_t alignment = 256; ///< No device asks more of a binding.

    Allocator(VkDevice device, const Adapter& adapter) : m_device(device), m_adapter(&adapter) {}

    /// Throws a Refusal if there is no room.
    Span allocate(std::int64_t size);
    void release(const Span& span);
    void dropEmptyChunks();
    std::int64_t bytesInUse() const { return m_inUse; }

    /// The most that its chunks may take, which is less while other programs use the device.
    std::int64_t budget() const;

private:
    struct Arena {
        std::shared_ptr<const Chunk> chunk;
        RangeSet used;
    };

    VkDevice m_device;
    const Adapter* m_adapter;
    std::mutex m_mutex;
    std::vector<Arena> m_arenas;
    std::atomic<std::int64_t> m_inUse = 0;
    std::atomic<std::int64_t> m_reserved = 0;
};

} // namespace loupe::vulkan
