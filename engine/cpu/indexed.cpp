#include "engine/cpu/kernels.h"
#include "engine/cpu/simd/stream.h"
#include "engine/cpu/strided_loop.h"
#include "engine/cpu/types.h"
#include "engine/platform/checked.h"

namespace loupe::cpu {
namespace {

/// Pairs each element of `listed` with the one of the table that the indices pick, a run at a time.
class Picks {
public:
    /// Element i of the run is at listed + i · listedStride, and its pick at start + i · stride + jumps[i].
    struct Run {
        std::byte* listed;
        std::int64_t listedStride;
        std::int64_t start;
        std::int64_t stride;
        const std::int64_t* jumps; ///< Null if no index changes along the run.
        std::int64_t length;
    };

    Picks(const Operand& listed, const Operand& table, std::span<const Operand> indices)
        : m_listed(&listed), m_table(&table), m_indices(indices), m_loop(loopOver(listed, table, indices)),
          m_inner(m_loop.takeInnermost()), m_runsPerLine(divideRoundingUp(m_inner.length, longestRun)) {}

    std::int64_t runCount() const { return m_loop.count() * m_runsPerLine; }
    std::int64_t runLength() const { return std::min(m_inner.length, longestRun); }

    void forEachRun(Range numbers, const std::function<void(const Run&)>& visit) const {
        Scratch scratch;
        const auto jumps = scratch.take<std::int64_t>(runLength());
        for (std::int64_t number = numbers.begin; number < numbers.end; ++number) {
            const std::int64_t first = number % m_runsPerLine * longestRun;
            const auto offsetIn = [&](std::size_t layout) {
                return m_loop.offsetAt(layout, number / m_runsPerLine) + first * m_inner.strides[layout];
            };
            Run run{m_listed->data<std::byte>(offsetIn(0)),
                    m_inner.strides[0],
                    m_table->layout.offset + offsetIn(1),
                    m_inner.strides[1],
                    nullptr,
                    std::min(longestRun, m_inner.length - first)};
            for (std::size_t axis = 0; axis < m_indices.size(); ++axis) {
                const std::byte* indices = m_indices[axis].data<std::byte>(offsetIn(axis + 2));
                const std::int64_t step = m_inner.strides[axis + 2];
                const auto jumpAt = [=, length = m_table->layout.shape[axis],
                                     stride = m_table->layout.strides[axis]](std::int64_t at) {
                    const auto index = load<std::int64_t>(indices + at * step);
                    return (index < 0 ? index + length : index) * stride;
                };
                if (step == 0) {
                    run.start += jumpAt(0);
                    continue;
                }
                for (std::int64_t at = 0; at < run.length; ++at)
                    jumps[at] = (run.jumps ? jumps[at] : 0) + jumpAt(at);
                run.jumps = jumps.data();
            }
            visit(run);
        }
    }

private:
    static constexpr std::int64_t longestRun = 4096;

    static StridedLoop loopOver(const Operand& listed, const Operand& table, std::span<const Operand> indices) {
        const Layout rest{listed.layout.shape,
                          {table.layout.strides.begin() + std::ssize(indices), table.layout.strides.end()}};
        std::vector<const Layout*> layouts = {&listed.layout, &rest};
        for (const Operand& index : indices)
            layouts.push_back(&index.layout);
        return {layouts, StridedLoop::Order::Logical};
    }

    const Operand* m_listed;
    const Operand* m_table;
    std::span<const Operand> m_indices;
    StridedLoop m_loop;
    StridedLoop::Axis m_inner;
    std::int64_t m_runsPerLine;
};

/// Calls `visit(listed, offset in the table)` for each element of the run.
template <typename Visit>
void forEachPick(const Picks::Run run, const Visit& visit) {
    for (std::int64_t at = 0; at < run.length; ++at)
        visit(run.listed + at * run.listedStride, run.start + at * run.stride + (run.jumps ? run.jumps[at] : 0));
}

void gatherRun(const Operand& table, const Picks::Run& run, bool pastCaches) {
    const std::int64_t itemSize = sizeOf(table.type);
    const bool packed = !run.jumps && run.listedStride == itemSize;
    if (table.stream && packed)
        table.stream->read({{run.length}, {run.stride}, run.start}, Bytes(run.listed, run.length * itemSize));
    else if (table.stream)
        forEachPick(
            run, [&](std::byte* to, std::int64_t from) { table.stream->read({.offset = from}, Bytes(to, itemSize)); });
    else if (packed && run.stride == itemSize && pastCaches)
        simd::stream(table.bytes + run.start, run.listed, run.length * itemSize);
    else if (packed && run.stride == itemSize)
        std::memcpy(run.listed, table.bytes + run.start, run.length * itemSize);
    else
        withItemSize(itemSize, [&](auto size) {
            forEachPick(run, [size, bytes = table.bytes](std::byte* to, std::int64_t from) {
                std::memcpy(to, bytes + from, size);
            });
        });
}

void scatterRun(const Operand& table, const Picks::Run& run, bool accumulate) {
    if (accumulate) {
        withComputeType(table.type, [&]<typename T>(T) {
            forEachPick(run, [bytes = table.bytes](const std::byte* from, std::int64_t to) {
                store(bytes + to, static_cast<T>(wrapping(load<T>(bytes + to)) + wrapping(load<T>(from))));
            });
        });
    } else {
        withItemSize(sizeOf(table.type), [&](auto size) {
            forEachPick(run, [size, bytes = table.bytes](const std::byte* from, std::int64_t to) {
                std::memcpy(bytes + to, from, size);
            });
        });
    }
}

} // namespace

void run(const kernel::Gather& /*gather*/, const Call& call) {
    const Picks picks(call.outputs[0], call.inputs[0], std::span(call.inputs).subspan(1));
    const std::int64_t taskElements = std::clamp<std::int64_t>(call.outputs[0].layout.count() / 16, 1 << 15, 1 << 20);
    const std::int64_t runsPerTask = taskElements / picks.runLength();
    const bool pastCaches = simd::isWorthStreaming(call.outputs[0].layout.count() * sizeOf(call.outputs[0].type));
    call.forEachTask(divideRoundingUp(picks.runCount(), runsPerTask), [&](std::int64_t task) {
        picks.forEachRun({task * runsPerTask, std::min((task + 1) * runsPerTask, picks.runCount())},
                         [&](const Picks::Run& each) { gatherRun(call.inputs[0], each, pastCaches); });
        if (pastCaches)
            simd::finishStreaming();
    });
}

// On one thread, so that of several writes to one place the last wins.
void run(const kernel::Scatter& scatter, const Call& call) {
    const Picks picks(call.inputs[0], call.outputs[0], std::span(call.inputs).subspan(1));
    picks.forEachRun({0, picks.runCount()}, [&](const Picks::Run& each) {
        call.job.throwIfCancelled();
        scatterRun(call.outputs[0], each, scatter.accumulate);
    });
}

void run(const kernel::Nonzero& /*nonzero*/, const Call& call) {
    const Shape& shape = call.inputs[0].layout.shape;
    const auto* mask = call.inputs[0].data<std::uint8_t>();
    auto* indices = call.outputs[0].data<std::int64_t>();
    const std::int64_t total = call.outputs[0].layout.shape[1];
    const std::int64_t width = shape.back();
    std::int64_t* innermost = indices + (std::ssize(shape) - 1) * total;
    for (std::int64_t line = 0, found = 0; found < total; ++line, mask += width) {
        call.job.throwIfCancelled();
        const std::int64_t before = found;
        for (std::int64_t at = 0; at < width && found < total; ++at) {
            innermost[found] = at; // Overwritten unless it counts, which saves a branch.
            found += mask[at] != 0 ? 1 : 0;
        }
        for (std::int64_t axis = std::ssize(shape) - 2, rest = line; axis >= 0 && found > before; rest /= shape[axis--])
            std::fill(indices + axis * total + before, indices + axis * total + found, rest % shape[axis]);
    }
}

} // namespace loupe::cpu
