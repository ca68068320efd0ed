#pragma once

#include "engine/tensor/device_memory.h"
#include "engine/vulkan/queue.h"

namespace loupe::vulkan {

class Block;

/// An open device. It lives for as long as any of its memory does. Thread-safe.
class Device final : public DeviceHeap, public std::enable_shared_from_this<Device> {
public:
    /// `info` is one that was listed, or one with lower limits and fewer types.
    explicit Device(const kernel::DeviceInfo& info);
    ~Device() { m_pipelines.save(); }
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    const kernel::DeviceInfo& info() const { return m_adapter.info; }
    VkDevice handle() const { return m_handle.get(); }
    Allocator& allocator() { return m_allocator; }
    Pipelines& pipelines() { return m_pipelines; }
    Queue& queue() { return m_queue; }

    std::shared_ptr<Block> newBlock(std::int64_t size, Filling filling);
    std::shared_ptr<DeviceMemory> allocate(std::int64_t size, Filling filling) override;
    bool isLost() const override { return m_queue.isLost(); }

private:
    Span spanOf(std::int64_t size);

    std::shared_ptr<const Instance> m_instance;
    Adapter m_adapter;
    Owned<VkDevice> m_handle;
    Allocator m_allocator;
    Pipelines m_pipelines;
    Queue m_queue;
};

class Block final : public DeviceMemory, public std::enable_shared_from_this<Block> {
public:
    Block(std::shared_ptr<Device> device, Span span) : m_device(std::move(device)), m_span(std::move(span)) {}
    ~Block() override { m_device->allocator().release(m_span); }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    const Span& span() const { return m_span; }

    const DeviceHeap& heap() const override { return *m_device; }
    void upload(std::int64_t offset, ByteView bytes, const Job& job) override;
    void download(std::int64_t offset, Bytes out, const Job& job) const override;
    std::shared_ptr<DeviceMemory> duplicate() const override;

    // In statistics.cpp.
    bool measures(Scalar type) const override;
    std::vector<Moments> momentsOfShares(Scalar type, const Layout& layout, const Job& job) const override;
    std::vector<std::int64_t> histogram(Scalar type, const Layout& layout, double low, double high, int bins,
                                        const Job& job) const override;

private:
    std::shared_ptr<Device> m_device;
    Span m_span;
};

} // namespace loupe::vulkan
