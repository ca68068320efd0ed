#include "engine/vulkan/queue.h"

#include "engine/platform/checked.h"

namespace loupe::vulkan {
namespace {

constexpr std::size_t batchCount = 3;
constexpr std::uint32_t mostDispatches = 64;
constexpr std::size_t mostWithoutBarrier = 64; // Spans, each of which the next command is held against.
constexpr std::int64_t stagingBytes = 8 << 20;
constexpr std::int64_t longestRowOfGroups = 65'535; // No device allows fewer.

constexpr VkPipelineStageFlags workStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;

void recordBarrier(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags accesses) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, accesses};
    vkCmdPipelineBarrier(commands, workStages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

VkDescriptorBufferInfo bindingOf(const Chunk& chunk, Range range) {
    return {chunk.buffer.get(), static_cast<VkDeviceSize>(range.begin), static_cast<VkDeviceSize>(range.size())};
}

} // namespace

Queue::Batch::Batch(VkDevice device, const Adapter& adapter)
    : parameters(device, adapter, mostDispatches * Dispatch::parameterBytes, Chunk::Use::Parameters),
      staging(device, adapter, stagingBytes, Chunk::Use::Upload) {
    commandPool = make(device, vkCreateCommandPool, vkDestroyCommandPool,
                       {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                        adapter.queueFamily});
    const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                 commandPool.get(), VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(device, &allocation, &commands));
    const std::array<VkDescriptorPoolSize, 2> sizes = {
        {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, mostDispatches},
         {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, mostDispatches * operandSlots}}};
    descriptorPool =
        make(device, vkCreateDescriptorPool, vkDestroyDescriptorPool,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, mostDispatches, sizes.size(), sizes.data()});
    fence = make(device, vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    if (adapter.info.hasTimestamps)
        timestamps =
            make(device, vkCreateQueryPool, vkDestroyQueryPool,
                 {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2 * mostDispatches});
}

Queue::Queue(VkDevice device, const Adapter& adapter, const Pipelines& pipelines)
    : m_device(device), m_adapter(&adapter), m_pipelines(&pipelines),
      m_readback(device, adapter, stagingBytes, Chunk::Use::Download) {
    vkGetDeviceQueue(device, adapter.queueFamily, 0, &m_queue);
    while (m_batches.size() < batchCount)
        m_batches.emplace_back(device, adapter);
}

Queue::~Queue() {
    vkQueueWaitIdle(m_queue);
}

void Queue::guarded(const std::function<void()>& action) {
    const std::scoped_lock lock(m_mutex);
    try {
        if (m_isLost)
            throw Refusal(VK_ERROR_DEVICE_LOST);
        action();
    } catch (const Refusal& refusal) {
        m_isLost = true;
        throw Error(Error::Kind::System, phrase("{} was lost: {}", m_adapter->info.name, refusal.what()));
    }
}

Queue::Batch& Queue::nextCommand(std::span<const Span> used, bool runsAlone) {
    Batch& batch = m_batches[m_current];
    retire(batch);
    if (batch.state == Batch::State::Idle) {
        const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                            VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        check(vkBeginCommandBuffer(batch.commands, &once));
        if (batch.timestamps)
            vkCmdResetQueryPool(batch.commands, batch.timestamps.get(), 0, 2 * mostDispatches);
        batch.state = Batch::State::Recording;
    }
    const auto isInUse = [&](const Span& span) {
        return std::ranges::any_of(m_usedSinceBarrier, [&](const auto& earlier) {
            return earlier.first == span.chunk.get() && !earlier.second.intersected(span.range).empty();
        });
    };
    if (std::exchange(m_lastRunsAlone, runsAlone) || runsAlone || m_usedSinceBarrier.size() >= mostWithoutBarrier ||
        std::ranges::any_of(used, isInUse)) {
        recordBarrier(batch.commands, workStages, writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT);
        m_usedSinceBarrier.clear();
    }
    for (const Span& span : used)
        if (span.chunk)
            m_usedSinceBarrier.emplace_back(span.chunk.get(), span.range);
    return batch;
}

/// A batch goes as soon as it is worth a submission, so that the device does not idle while the next is recorded.
void Queue::endCommand(std::int64_t work) {
    Batch& batch = m_batches[m_current];
    batch.work += work + 1024;
    if (batch.dispatches == mostDispatches || batch.staged == stagingBytes ||
        batch.work >= m_adapter->info.mostWork / 16)
        submit();
}

void Queue::submit() {
    Batch& batch = m_batches[m_current];
    if (batch.state != Batch::State::Recording)
        return;
    check(vkEndCommandBuffer(batch.commands));
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &batch.commands};
    check(vkQueueSubmit(m_queue, 1, &submission, batch.fence.get()));
    batch.state = Batch::State::Submitted;
    m_current = (m_current + 1) % batchCount;
    ++m_submissions;
}

void Queue::retire(Batch& batch) {
    if (batch.state != Batch::State::Submitted)
        return;
    VkFence fence = batch.fence.get();
    check(vkWaitForFences(m_device, 1, &fence, VK_TRUE, UINT64_MAX));
    if (!batch.stopwatches.empty()) {
        std::vector<std::uint64_t> ticks(2 * batch.stopwatches.size());
        check(vkGetQueryPoolResults(m_device, batch.timestamps.get(), 0, static_cast<std::uint32_t>(ticks.size()),
                                    ticks.size() * sizeof(std::uint64_t), ticks.data(), sizeof(std::uint64_t),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
        const std::uint64_t valid = UINT64_MAX >> (64 - m_adapter->timestampBits);
        for (std::size_t number = 0; number < batch.stopwatches.size(); ++number)
            batch.stopwatches[number]->seconds +=
                static_cast<double>((ticks[2 * number + 1] - ticks[2 * number]) & valid) *
                m_adapter->properties.limits.timestampPeriod * 1e-9;
        for (const auto& stopwatch : batch.stopwatches)
            --stopwatch->onTheirWay;
    }
    check(vkResetFences(m_device, 1, &fence));
    check(vkResetCommandPool(m_device, batch.commandPool.get(), 0));
    check(vkResetDescriptorPool(m_device, batch.descriptorPool.get(), 0));
    batch.state = Batch::State::Idle;
    batch.dispatches = batch.staged = batch.work = 0;
    batch.held.clear();
    batch.stopwatches.clear();
}

void Queue::drain() {
    submit();
    for (std::size_t age = 0; age < batchCount; ++age)
        retire(m_batches[(m_current + age) % batchCount]);
}

void Queue::finish() {
    guarded([&] { drain(); });
}

void Queue::dispatch(const Dispatch& dispatch) {
    guarded([&] {
        Batch& batch = nextCommand(dispatch.operands, dispatch.stopwatch != nullptr);
        const std::int64_t start = batch.dispatches++ * Dispatch::parameterBytes;
        std::ranges::copy(dispatch.parameters, batch.parameters.mapped + start);
        const VkDescriptorBufferInfo parameters =
            bindingOf(batch.parameters, {start, start + Dispatch::parameterBytes});
        std::array<VkDescriptorBufferInfo, operandSlots> operands{};
        const Span& any =
            *std::ranges::find_if(dispatch.operands, [](const Span& span) { return span.chunk != nullptr; });
        for (std::size_t slot = 0; const Span& given : dispatch.operands) {
            const Span& span = given.chunk ? given : any;
            operands[slot++] = bindingOf(*span.chunk, span.range);
            batch.held.insert(span.chunk);
        }
        VkDescriptorSetLayout layout = m_pipelines->setLayout();
        const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                     batch.descriptorPool.get(), 1, &layout};
        VkDescriptorSet set = VK_NULL_HANDLE;
        check(vkAllocateDescriptorSets(m_device, &allocation, &set));
        const std::array<VkWriteDescriptorSet, 2> updates = {
            {{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 0, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, nullptr,
              &parameters},
             {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 1, 0, operandSlots,
              VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, nullptr, operands.data()}}};
        vkUpdateDescriptorSets(m_device, updates.size(), updates.data(), 0, nullptr);
        vkCmdBindPipeline(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.pipeline);
        vkCmdBindDescriptorSets(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, m_pipelines->layout(), 0, 1, &set, 0,
                                nullptr);

        const bool isTimed = dispatch.stopwatch && batch.timestamps;
        const auto query = static_cast<std::uint32_t>(2 * batch.stopwatches.size());
        const std::int64_t rows = divideRoundingUp(dispatch.groups, longestRowOfGroups);
        if (isTimed)
            vkCmdWriteTimestamp(batch.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch.timestamps.get(), query);
        vkCmdDispatch(batch.commands, static_cast<std::uint32_t>(divideRoundingUp(dispatch.groups, rows)),
                      static_cast<std::uint32_t>(rows), 1);
        if (isTimed) {
            vkCmdWriteTimestamp(batch.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch.timestamps.get(),
                                query + 1);
            ++batch.stopwatches.emplace_back(dispatch.stopwatch)->onTheirWay;
        }
        endCommand(dispatch.work);
    });
}

void Queue::fillWithZeros(const Span& span) {
    guarded([&] {
        Batch& batch = nextCommand({&span, 1});
        vkCmdFillBuffer(batch.commands, span.chunk->buffer.get(), span.range.begin, span.range.size(), 0);
        batch.held.insert(span.chunk);
        endCommand(span.range.size() / 4);
    });
}

void Queue::recordCopy(Batch& batch, const Chunk& from, std::int64_t fromOffset, const Chunk& to, Range range) {
    const VkBufferCopy region{static_cast<VkDeviceSize>(fromOffset), static_cast<VkDeviceSize>(range.begin),
                              static_cast<VkDeviceSize>(range.size())};
    vkCmdCopyBuffer(batch.commands, from.buffer.get(), to.buffer.get(), 1, &region);
}

void Queue::copy(const Span& from, const Span& to) {
    guarded([&] {
        Batch& batch = nextCommand(std::array{from, to});
        recordCopy(batch, *from.chunk, from.range.begin, *to.chunk, to.range);
        batch.held.insert({from.chunk, to.chunk});
        endCommand(to.range.size() / 4);
    });
}

void Queue::upload(ByteView bytes, const Span& to, const Job& job) {
    for (std::int64_t done = 0; done < std::ssize(bytes);) {
        job.throwIfCancelled();
        guarded([&] {
            Batch& batch = nextCommand(std::array{to.part(done, std::ssize(bytes) - done)});
            const std::int64_t size = std::min(std::ssize(bytes) - done, stagingBytes - batch.staged);
            std::ranges::copy(bytes.subspan(done, size), batch.staging.mapped + batch.staged);
            recordCopy(batch, batch.staging, batch.staged, *to.chunk, to.part(done, size).range);
            batch.held.insert(to.chunk);
            batch.staged += divideRoundingUp(size, Allocator::alignment) * Allocator::alignment;
            done += size;
            endCommand(size / 4);
        });
    }
}

void Queue::download(const Span& from, Bytes out, const Job& job) {
    for (std::int64_t done = 0; done < std::ssize(out); done += stagingBytes) {
        job.throwIfCancelled();
        guarded([&] {
            const std::int64_t size = std::min(std::ssize(out) - done, stagingBytes);
            Batch& batch = nextCommand({}, true);
            recordCopy(batch, *from.chunk, from.range.begin + done, m_readback, {0, size});
            recordBarrier(batch.commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
            drain();
            std::copy_n(m_readback.mapped, size, out.begin() + done);
        });
    }
}

} // namespace loupe::vulkan
