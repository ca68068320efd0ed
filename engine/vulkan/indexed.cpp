#include "engine/tensor/sharing/overlap.h"
#include "engine/vulkan/kernels.h"

#include <cmath>

namespace loupe::vulkan {
namespace {

// As in shaders/indexed.comp.
enum Slot : std::uint8_t { Values, Table, Places, Owners };
enum class Step : std::uint8_t { Gather, Release, Claim, Write, Accumulate };

/// How far into the table the indices lead together, in elements. What all of them repeat is worked out once.
View placesOf(const Call& call, const View& table, std::span<const View> indices, const Shape& shape) {
    Shape distinct = shape;
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        if (std::ranges::all_of(indices, [&](const View& index) { return index.stride(axis) == 0; }))
            distinct[axis] = 1;
    const View places = call.temporary(Scalar::Int32, distinct);
    for (int axis = 0; const View& index : indices) {
        map(call, Helper::AddIndex, Scalar::Int32, {places, index, axis > 0 ? places : View()},
            {table.shape()[axis], table.stride(axis)});
        ++axis;
    }
    return places.as(places.layout.expanded(shape));
}

/// Floats are added by compare and swap, which each of those that meet in one place may have to try once for each
/// other. `rest` is the table's layout within a place.
std::int64_t mostTriesOfAdding(const Layout& rest, std::int64_t itemSize, std::int64_t mostWork) {
    Layout apart = rest;
    for (int axis = 0; axis < rest.rank(); ++axis)
        apart.shape[axis] = rest.strides[axis] == 0 ? 1 : rest.shape[axis];
    const std::int64_t meeting =
        selfOverlap(apart, itemSize) == Overlap::No ? rest.count() / apart.count() : rest.count();
    return std::min(meeting, static_cast<std::int64_t>(std::sqrt(mostWork))); // No more meet than a dispatch has.
}

void moveElements(const Call& call, const View& values, const View& table, std::initializer_list<Step> steps) {
    const auto indices = std::span(call.inputs).subspan(1);
    Layout rest = table.layout;
    while (rest.rank() > values.layout.rank())
        rest = rest.selected(0, 0);
    const Views views = {values, table.as(rest), placesOf(call, table, indices, values.shape())};
    LoopNest nest(views);
    nest.addAxes(views, values.shape(), LoopNest::Role::Parallel, std::nullopt);

    const std::int64_t size = sizeOf(table.type);
    const Range bytes = table.layout.extent(size);
    const Range elements{bytes.begin / Allocator::alignment * Allocator::alignment / size, bytes.end / size};
    const bool hasOwners = steps.size() > 1;
    TileLimits limits = call.limits();
    limits.inOrder = hasOwners;
    if (*steps.begin() == Step::Accumulate && isInexact(table.type))
        limits.work /= mostTriesOfAdding(rest, size, limits.work);
    const auto windowLength = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(
        hasOwners ? std::min<std::int64_t>(limits.bytes / 8, 1 << 26) : limits.bytes / size));
    if (hasOwners) {
        const std::int64_t count = std::min(windowLength, elements.size());
        nest.operands[Owners] = LoopNest::operandOf(call.temporary(Scalar::Int32, {count}));
        nest.operands[Owners].window = Range{0, count};
    }
    const Scalar type = *steps.begin() == Step::Accumulate ? table.type : Scalar::Int32;
    for (std::int64_t first = elements.begin; first < elements.end; first += windowLength) {
        nest.operands[Table].window = elements.intersected({first, first + windowLength});
        forEachTile(nest, limits, [&](const LoopNest& tile) {
            for (const Step step : steps)
                call.launch(tile,
                            {"indexed", type, divideRoundingUp(tile.work(), groupSize), {static_cast<int>(step)}});
        });
    }
}

} // namespace

void run(const kernel::Gather& /*gather*/, const Call& call) {
    moveElements(call, call.outputs[0], call.inputs[0], {Step::Gather});
}

void run(const kernel::Scatter& scatter, const Call& call) {
    if (scatter.accumulate)
        moveElements(call, call.inputs[0], call.outputs[0], {Step::Accumulate});
    else
        moveElements(call, call.inputs[0], call.outputs[0], {Step::Release, Step::Claim, Step::Write});
}

} // namespace loupe::vulkan
