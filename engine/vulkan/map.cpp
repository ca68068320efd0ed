#include "engine/vulkan/kernels.h"

namespace loupe::vulkan {
namespace {

using Axis = LoopNest::Axis;
using Access = View::Access;

/// Leaves the outer part in `axis`, and returns the inner one.
Axis splitOff(Axis& axis, std::int64_t length) {
    const Axis inner{length, axis.strides};
    axis.length /= length;
    for (std::int64_t& stride : axis.strides)
        stride *= length;
    return inner;
}

/// Where an input lies across the output, each group takes a square, so that all of every cache line is used.
void arrangeInSquares(LoopNest& tile) {
    constexpr std::int64_t side = 32;
    std::vector<Axis>& axes = tile.others;
    if (axes.size() < 2 || axes.back().length % side != 0)
        return;
    for (std::size_t slot = 1; slot < operandSlots; ++slot) {
        const auto tight = std::find_if(axes.begin(), axes.end() - 1, [&](const Axis& axis) {
            return std::abs(axis.strides[slot]) == 1 && axis.length % side == 0;
        });
        if (tight != axes.end() - 1 && std::abs(axes.back().strides[slot]) >= side) {
            const std::array square = {splitOff(*tight, side), splitOff(axes.back(), side)};
            return void(axes.insert(axes.end(), square.begin(), square.end()));
        }
    }
}

bool liesInQuads(const LoopNest& tile, std::size_t slot) {
    const LoopNest::Operand& operand = tile.operands[slot];
    return operand.block && sizeOf(operand.type) <= 4 && tile.named[0].strides[slot] == 1 && operand.offset % 4 == 0 &&
           std::ranges::all_of(tile.others,
                               [&](const Axis& axis) { return axis.length == 1 || axis.strides[slot] % 4 == 0; });
}

void mapTile(const Call& call, LoopNest tile, Launch launch) {
    constexpr std::int64_t worthTwoLaunches = 256;
    const std::int64_t length = tile.others.empty() ? 1 : tile.others.back().length;
    if (tile.others.size() == 1 && length > worthTwoLaunches && length % 4 != 0) {
        mapTile(call, tile.narrowed(0, 0, length / 4 * 4), launch);
        return mapTile(call, tile.narrowed(0, length / 4 * 4, length % 4), launch);
    }
    arrangeInSquares(tile);
    const bool inQuads = length % 4 == 0 && tile.work() >= worthTwoLaunches;
    tile.named = {inQuads ? splitOff(tile.others.back(), 4) : Axis()};
    for (std::size_t slot = 0; inQuads && slot < operandSlots; ++slot)
        if (liesInQuads(tile, slot))
            tile.operands[slot].access = Access::Quads;
    launch.constants.push_back(tile.named[0].length);
    launch.groups = divideRoundingUp(tile.count(LoopNest::Role::Parallel), groupSize);
    call.launch(tile, launch);
}

/// A script's numbers have 64 bits. Narrowing one here spares every invocation from doing so.
void narrowImmediate(View& view) {
    if (view.access == Access::Immediate && view.type == Scalar::Float64)
        view = View::of(Scalar::Float32, static_cast<float>(std::bit_cast<double>(view.bits)));
    else if (view.access == Access::Immediate && view.type == Scalar::Int64)
        view = View::of(Scalar::Float32, static_cast<float>(static_cast<std::int64_t>(view.bits)));
}

} // namespace

void map(const Call& call, std::variant<kernel::Function, Helper> function, Scalar type, Views views,
         const std::vector<std::int64_t>& settings) {
    const int code = std::visit([](auto each) { return static_cast<int>(each); }, function);
    if (type == Scalar::Float32 && code != static_cast<int>(kernel::Function::Copy))
        std::for_each(views.begin() + (code == static_cast<int>(kernel::Function::Where) ? 2 : 1), views.end(),
                      narrowImmediate);
    LoopNest nest(views);
    nest.addAxes(views, views[0].shape(), LoopNest::Role::Parallel, 0);
    forEachTile(nest, call.limits(),
                [&](const LoopNest& tile) { mapTile(call, tile, {"map", type, 0, {code}, settings}); });
}

/// It works on bits, so no device lacks a type for it.
void copy(const Call& call, const View& to, const View& from) {
    const bool isOfFloats = isInexact(to.type) || isInexact(from.type);
    View source = from;
    if (to.type == Scalar::Float32)
        narrowImmediate(source);
    map(call, kernel::Function::Copy, isOfFloats ? Scalar::Float32 : Scalar::Int32, {to, source});
}

void run(const kernel::Map& attributes, const Call& call) {
    if (attributes.function == kernel::Function::Copy)
        return copy(call, call.outputs[0], call.inputs[0]);
    Views views = {call.outputs[0]};
    std::ranges::copy(call.inputs, views.begin() + 1);
    map(call, attributes.function, kernel::computeType(attributes.type), views);
}

void run(const kernel::Sequence& sequence, const Call& call) {
    const View& output = call.outputs[0];
    const View positions{.layout = Layout::rowMajor(output.shape(), sizeOf(Scalar::Int32)), .access = Access::Address};
    std::visit(
        [&]<typename T>(kernel::Sequence::Steps<T> steps) {
            const Scalar type = std::is_integral_v<T> ? Scalar::Int64 : Scalar::Float64;
            map(call, Helper::MultiplyAdd, type,
                {output, positions, View::of(type, steps.step), View::of(type, steps.start)});
        },
        sequence.steps);
}

} // namespace loupe::vulkan
