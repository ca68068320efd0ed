#include "engine/cpu/simd/reducers.h"
#include "engine/cpu/strided_loop.h"
#include "engine/cpu/tiles.h"
#include "engine/platform/checked.h"

namespace loupe::cpu {
namespace {

using kernel::Reduction;

constexpr std::int64_t reducedTileElements = 1 << 14;
constexpr std::int64_t longestRow = 4096;
constexpr std::int64_t taskElements = 1 << 18;
constexpr std::int64_t enoughTasks = 32;

/// The running results of a group of outputs.
class Accumulator {
public:
    Accumulator(std::int64_t outputs, Scalar type)
        : m_values(outputs * sizeOf(type)), m_positions(outputs), m_centres(outputs) {}

    simd::Totals totals() { return {m_values.bytes().data(), m_positions.data(), m_centres.data()}; }
    std::vector<double>& centres() { return m_centres; }

private:
    Memory m_values;
    std::vector<std::int64_t> m_positions;
    std::vector<double> m_centres;
};

/// Works through groups of outputs that lie side by side. Each takes its elements a tile at a time, in steps.
class Reduce {
public:
    Reduce(const kernel::Reduce& reduce, const Call& call)
        : m_call(&call), m_reducer(simd::reducerOf(reduce.reduction, reduce.type)),
          m_locates(reduce.reduction == Reduction::ArgMin || reduce.reduction == Reduction::ArgMax),
          m_kept(std::array{&call.inputs[0].layout, &call.outputs[0].layout, &call.inputs.back().layout},
                 StridedLoop::Order::Memory, [&](int axis) { return !reduce.axes[axis]; }),
          m_reduced(std::array{&call.inputs[0].layout},
                    m_locates ? StridedLoop::Order::Logical : StridedLoop::Order::Memory,
                    [&](int axis) { return reduce.axes[axis]; }),
          m_side(m_kept.takeInnermost()), m_along(m_reduced.takeInnermost()) {
        const bool sideIsTighter = std::abs(m_side.strides[0]) < std::abs(m_along.strides[0]);
        constexpr std::int64_t worthAVector = 16;
        m_byColumns = m_along.length < worthAVector ? m_side.length > m_along.length
                                                    : m_side.length >= worthAVector && sideIsTighter;
        if (m_byColumns) {
            m_groupSize = std::min(m_side.length, longestRow);
            m_stepLength = std::min(m_along.length, reducedTileElements / m_groupSize);
        } else {
            m_stepLength = std::min(m_along.length, longestRow);
            m_groupSize = std::min(m_side.length, sideIsTighter ? worthAVector : reducedTileElements / m_stepLength);
        }
        m_groupsPerSide = divideRoundingUp(m_side.length, m_groupSize);
        m_stepsAlong = divideRoundingUp(m_along.length, m_stepLength);
    }

    void run() const {
        const std::int64_t groups = m_kept.count() * m_groupsPerSide;
        const std::int64_t steps = m_reduced.count() * m_stepsAlong;
        const std::int64_t stepsPerTask = divideRoundingUp(taskElements, m_groupSize * m_stepLength);
        // The parts depend on the shape alone, so the result is the same on any number of threads.
        const std::int64_t parts =
            std::min(divideRoundingUp(enoughTasks, groups), divideRoundingUp(steps, stepsPerTask));
        if (parts > 1)
            return runInParts(groups, steps, parts);
        const std::int64_t groupsPerTask = divideRoundingUp(stepsPerTask, steps);
        m_call->forEachTask(divideRoundingUp(groups, groupsPerTask), [&](std::int64_t task) {
            Accumulator accumulator(m_groupSize, m_reducer.totalType);
            for (std::int64_t group = task * groupsPerTask; group < std::min((task + 1) * groupsPerTask, groups);
                 ++group) {
                accumulate(group, {0, steps}, accumulator);
                store(group, accumulator.totals());
            }
        });
    }

private:
    void runInParts(std::int64_t groups, std::int64_t steps, std::int64_t parts) const {
        std::vector<std::unique_ptr<Accumulator>> partial(groups * parts);
        const std::int64_t stepsPerPart = divideRoundingUp(steps, parts);
        m_call->forEachTask(groups * parts, [&](std::int64_t task) {
            const std::int64_t first = task % parts * stepsPerPart;
            partial[task] = std::make_unique<Accumulator>(m_groupSize, m_reducer.totalType);
            accumulate(task / parts, {first, std::min(first + stepsPerPart, steps)}, *partial[task]);
        });
        for (std::int64_t group = 0; group < groups; ++group) {
            const simd::Totals totals = partial[group * parts]->totals();
            for (std::int64_t part = 1; part < parts; ++part)
                m_reducer.merge(partial[group * parts + part]->totals(), totals, outputsOf(1, group).columns);
            store(group, totals);
        }
    }

    /// Where a group starts in the input (layout 0), or lies in the output (1) or the centres (2).
    Tile outputsOf(std::size_t layout, std::int64_t group) const {
        const std::int64_t first = group % m_groupsPerSide * m_groupSize;
        return {m_kept.offsetAt(layout, group / m_groupsPerSide) + first * m_side.strides[layout], 1, 0,
                std::min(m_groupSize, m_side.length - first), m_side.strides[layout]};
    }

    void accumulate(std::int64_t group, Range steps, Accumulator& accumulator) const {
        const Tile outputs = outputsOf(0, group);
        const simd::Totals totals = accumulator.totals();
        m_reducer.start(totals, outputs.columns);
        if (m_call->inputs.size() > 1) {
            TileReader centres(m_call->inputs[1], Scalar::Float64);
            std::memcpy(accumulator.centres().data(), centres.read(outputsOf(2, group)).data,
                        outputs.columns * sizeof(double));
        }
        TileReader reader(m_call->inputs[0], m_reducer.inputType);
        for (std::int64_t step = steps.begin; step < steps.end; ++step) {
            m_call->job.throwIfCancelled();
            const std::int64_t line = step / m_stepsAlong;
            const std::int64_t first = step % m_stepsAlong * m_stepLength;
            Tile tile{outputs.offset + m_reduced.offsetAt(0, line) + first * m_along.strides[0], outputs.columns,
                      outputs.columnStride, std::min(m_stepLength, m_along.length - first), m_along.strides[0]};
            if (m_byColumns)
                tile = {tile.offset, tile.columns, tile.columnStride, tile.rows, tile.rowStride};
            const Rows rows = reader.read(tile);
            (m_byColumns ? m_reducer.addColumns : m_reducer.addRows)(
                {rows.data, rows.pitch, tile.rows, tile.columns, line * m_along.length + first}, totals);
        }
    }

    void store(std::int64_t group, simd::Totals totals) const {
        const Scalar type = m_locates ? Scalar::Int64 : m_reducer.totalType;
        const Tile tile = outputsOf(1, group);
        void* results = m_locates ? totals.positions : totals.values;
        TileWriter(m_call->outputs[0], type)
            .write(tile, {static_cast<std::byte*>(results), tile.columns * sizeOf(type)});
    }

    const Call* m_call;
    simd::Reducer m_reducer;
    bool m_locates;
    StridedLoop m_kept;
    StridedLoop m_reduced;
    StridedLoop::Axis m_side;  ///< The innermost kept axis.
    StridedLoop::Axis m_along; ///< The innermost reduced axis.
    bool m_byColumns;          ///< Whether vectors lie along the side, each lane an output.
    std::int64_t m_groupSize;
    std::int64_t m_stepLength;
    std::int64_t m_groupsPerSide;
    std::int64_t m_stepsAlong;
};

} // namespace

void run(const kernel::Reduce& reduce, const Call& call) {
    Reduce(reduce, call).run();
}

} // namespace loupe::cpu
