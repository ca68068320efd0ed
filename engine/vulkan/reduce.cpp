#include "engine/vulkan/kernels.h"

namespace loupe::vulkan {
namespace {

using kernel::Reduction;
using Role = LoopNest::Role;

// The slots of shaders/reduce.comp.
enum ReductionSlot : std::uint8_t { Results, ResultPositions, Input, Positions };

constexpr std::int64_t enoughInvocations = 1 << 18;
constexpr std::int64_t shortestRun = 8;   // Of one invocation.
constexpr std::int64_t longestRun = 1024; // Rounding errors grow with it.

bool locates(Reduction reduction) {
    return reduction == Reduction::ArgMin || reduction == Reduction::ArgMax;
}

void reduceTile(const Call& call, const LoopNest& tile, Reduction reduction, Scalar type, bool continues) {
    const std::int64_t results = tile.count(Role::Parallel);
    const std::int64_t length = tile.count(Role::Serial);
    const Teams teams(tile, Input, length, length > 1 ? tile.others.back().strides[Input] : 0);
    const std::int64_t roomForParts = call.limits().bytes / 16 / results;
    const std::int64_t wanted =
        std::min({enoughInvocations / (results * teams.lanes), length / (4 * shortestRun * teams.lanes), roomForParts});
    const std::int64_t partLength =
        std::min(divideRoundingUp(divideRoundingUp(length, std::max<std::int64_t>(wanted, 1)), teams.lanes),
                 longestRun) *
        teams.lanes;
    const std::int64_t parts = divideRoundingUp(length, partLength);
    const Launch launch{"reduce",
                        type,
                        teams.groups * parts,
                        {teams.lanes, teams.across, static_cast<int>(reduction)},
                        {partLength},
                        continues && parts == 1};
    if (parts == 1)
        return call.launch(tile, launch);

    // Each part writes its results side by side, and those are then reduced in turn.
    LoopNest first = tile;
    LoopNest second = tile;
    std::erase_if(second.others, [](const LoopNest::Axis& axis) { return axis.role == Role::Serial; });
    LoopNest::Axis alongParts{parts, {}, Role::Serial};
    second.operands[Positions] = LoopNest::operandOf({});
    for (const ReductionSlot slot : {Results, ResultPositions}) {
        if (slot == ResultPositions && !locates(reduction))
            continue;
        const ReductionSlot read = slot == Results ? Input : Positions;
        first.operands[slot] = second.operands[read] =
            LoopNest::operandOf(call.temporary(slot == Results ? type : Scalar::Int32, {parts, results}));
        first.operands[slot].window = Range{0, parts * results};
        std::int64_t stride = 1;
        for (std::size_t axis = second.others.size(); axis-- > 0; stride *= second.others[axis].length)
            first.others[axis].strides[slot] = second.others[axis].strides[read] = stride;
        alongParts.strides[read] = results;
    }
    second.others.push_back(alongParts);
    call.launch(first, launch);
    reduceTile(call, second, reduction == Reduction::SquaredDeviation ? Reduction::Sum : reduction, type, continues);
}

} // namespace

Teams::Teams(const LoopNest& tile, std::size_t slot, std::int64_t length, std::int64_t stride) : across(false) {
    const std::int64_t lines = tile.count(Role::Parallel);
    for (const LoopNest::Axis& axis : tile.others)
        if (axis.role == Role::Parallel && axis.length > 1)
            across = std::abs(axis.strides[slot]) < std::abs(stride);
    // Across, enough teams stand side by side to fill a cache line.
    const std::int64_t sideBySide = across ? std::bit_ceil<std::uint64_t>(std::min<std::int64_t>(lines, 32)) : 1;
    lanes = std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(length / shortestRun, 1, groupSize / sideBySide));
    across = across && lanes > 1;
    groups = divideRoundingUp(lines, groupSize / lanes);
}

void reduce(const Call& call, const kernel::Reduce& reduce, const View& output, const View& input,
            const View& centres) {
    Scalar type = kernel::computeType(reduce.type);
    if (output.type == Scalar::Float64 && call.device.info().hasFloat64 &&
        (isInexact(type) || input.type == reduce.type))
        type = Scalar::Float64;
    const bool isExactInOutput = !locates(reduce.reduction) && (sizeOf(output.type) > 2 || !isInexact(output.type));
    Views views = {isExactInOutput ? output : call.temporary(type, output.shape()), {}, input, centres};
    if (locates(reduce.reduction)) {
        Layout positions{input.shape(), Strides(input.shape().size())};
        for (std::int64_t stride = sizeOf(Scalar::Int32), axis = positions.rank(); axis-- > 0;)
            if (reduce.axes[axis])
                positions.strides[axis] = std::exchange(stride, stride * positions.shape[axis]);
        views[ResultPositions] = output;
        views[Positions] = {.layout = positions, .access = View::Access::Address};
    }
    for (View& view : views)
        if (view.block)
            view.layout = view.layout.expanded(input.shape());

    LoopNest nest(views);
    nest.addAxes(views, input.shape(), Role::Parallel, Input, [&](int axis) { return !reduce.axes[axis]; });
    nest.addAxes(views, input.shape(), Role::Serial, Input, [&](int axis) { return reduce.axes[axis]; });
    forEachTile(nest, call.limits(),
                [&](const LoopNest& tile) { reduceTile(call, tile, reduce.reduction, type, tile.continues()); });
    if (!isExactInOutput && !locates(reduce.reduction))
        copy(call, output, views[Results].as(Layout::rowMajor(output.shape(), sizeOf(type))));
}

void run(const kernel::Reduce& attributes, const Call& call) {
    reduce(call, attributes, call.outputs[0], call.inputs[0], call.inputs.size() > 1 ? call.inputs[1] : View());
}

} // namespace loupe::vulkan
