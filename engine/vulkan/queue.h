#pragma once

#include "engine/kernel/backend.h"
#include "engine/vulkan/allocator.h"
#include "engine/vulkan/pipelines.h"

#include <unordered_set>

namespace loupe::vulkan {

struct Dispatch {
    static constexpr std::int64_t parameterBytes = 1536;

    VkPipeline pipeline;
    std::vector<std::byte> parameters;
    std::array<Span, operandSlots> operands; ///< Those without a chunk are not used.
    std::int64_t groups;
    std::int64_t work;
    std::shared_ptr<kernel::Stopwatch> stopwatch; ///< May be null.
};

/// Runs commands as if each began after the one before had ended. Thread-safe.
///
/// They are gathered into batches, of which a few may be on their way. Only download and finish wait for them.
/// If the device is lost, every call throws from then on.
class Queue {
public:
    Queue(VkDevice device, const Adapter& adapter, const Pipelines& pipelines);
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    void dispatch(const Dispatch& dispatch);
    void fillWithZeros(const Span& span);
    void copy(const Span& from, const Span& to);
    void upload(ByteView bytes, const Span& to, const Job& job);
    void download(const Span& from, Bytes out, const Job& job);
    void finish();

    bool isLost() const { return m_isLost; }
    std::int64_t submissions() const { return m_submissions; }

private:
    struct Batch {
        enum class State : std::uint8_t { Idle, Recording, Submitted };

        Batch(VkDevice device, const Adapter& adapter);

        Owned<VkCommandPool> commandPool;
        Owned<VkDescriptorPool> descriptorPool;
        Owned<VkQueryPool> timestamps;
        Owned<VkFence> fence;
        VkCommandBuffer commands = VK_NULL_HANDLE;
        Chunk parameters;
        Chunk staging;

        State state = State::Idle;
        std::int64_t dispatches = 0;
        std::int64_t staged = 0;
        std::int64_t work = 0;
        std::unordered_set<std::shared_ptr<const Chunk>> held;
        std::vector<std::shared_ptr<kernel::Stopwatch>> stopwatches;
    };

    /// Runs `action` under the lock. Once the driver has refused anything, what was recorded cannot be relied on.
    void guarded(const std::function<void()>& action);
    /// The batch that is being recorded. It ends in a barrier if the command must wait: for one that uses any of the
    /// same memory or, to be timed alone, for all.
    Batch& nextCommand(std::span<const Span> used, bool runsAlone = false);
    void recordCopy(Batch& batch, const Chunk& from, std::int64_t fromOffset, const Chunk& to, Range range);
    void endCommand(std::int64_t work);
    void submit();
    void retire(Batch& batch);
    void drain();

    VkDevice m_device;
    const Adapter* m_adapter;
    const Pipelines* m_pipelines;
    VkQueue m_queue = VK_NULL_HANDLE;
    std::mutex m_mutex;
    std::vector<Batch> m_batches;
    std::size_t m_current = 0;
    std::vector<std::pair<const Chunk*, Range>> m_usedSinceBarrier;
    bool m_lastRunsAlone = false;
    Chunk m_readback;
    std::atomic<bool> m_isLost = false;
    std::atomic<std::int64_t> m_submissions = 0;
};

} // namespace loupe::vulkan
