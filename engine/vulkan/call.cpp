#include "engine/vulkan/call.h"

namespace loupe::vulkan {
namespace {

using Slots = std::array<std::int32_t, operandSlots>;

/// The block LoopNest of shaders/nest.glsl.
struct Parameters {
    struct alignas(16) Axis {
        Slots strides;
        std::int32_t length;
        std::int32_t start;
    };

    Slots offsets;
    Slots bound;
    Slots immediateLow;
    Slots immediateHigh;
    std::int32_t parallelCount;
    std::int32_t serialCount;
    std::int32_t groups;
    std::int32_t continues;
    std::array<std::int32_t, 12> settings;
    std::array<Axis, 40> axes;
};
static_assert(sizeof(Parameters) <= Dispatch::parameterBytes);

/// What does not fit wraps. It is then an address outside the binding, which no shader follows.
std::int32_t narrow(std::int64_t value) {
    return static_cast<std::int32_t>(value);
}

Span bind(const LoopNest& tile, std::size_t slot, Parameters& parameters) {
    const LoopNest::Operand& operand = tile.operands[slot];
    parameters.offsets[slot] = narrow(operand.offset);
    parameters.immediateLow[slot] = static_cast<std::int32_t>(operand.bits);
    parameters.immediateHigh[slot] = static_cast<std::int32_t>(operand.bits >> 32);
    if (!operand.block)
        return {};
    constexpr std::int64_t alignment = Allocator::alignment;
    const std::int64_t size = sizeOf(operand.type);
    const Span& all = operand.block->span();
    const Range elements = operand.window.value_or(tile.reach(slot)); // A window over an image reaches beyond it.
    const std::int64_t begin =
        std::clamp<std::int64_t>(elements.begin * size, 0, all.range.size() - 1) / alignment * alignment;
    const std::int64_t end = std::clamp(elements.end * size, begin + 1, all.range.size());
    parameters.offsets[slot] = narrow(operand.offset - begin / size);
    parameters.bound[slot] = narrow((end - begin) / size);
    return all.part(begin, divideRoundingUp(end - begin, alignment) * alignment);
}

Build buildFor(const LoopNest& tile, const Launch& launch) {
    const auto isWide = [](Scalar type) { return sizeOf(kernel::computeType(type)) == 8; };
    const auto mixes = [&](const LoopNest::Operand& operand) {
        const bool isZero = operand.access == View::Access::Immediate && operand.bits == 0;
        return !isZero && operand.type != launch.type && (isInexact(operand.type) || isInexact(launch.type)) &&
               (isWide(operand.type) || isWide(launch.type));
    };
    return {launch.shader, sizeOf(launch.type) < 4 ? Scalar::Int32 : launch.type,
            std::ranges::any_of(tile.operands, mixes)};
}

} // namespace

View Call::temporary(Scalar type, const Shape& shape, Filling filling) const {
    return {temporaries.emplace_back(device.newBlock(elementCount(shape) * sizeOf(type), filling)), type,
            Layout::rowMajor(shape, sizeOf(type))};
}

void Call::launch(const LoopNest& tile, const Launch& launch) const {
    using Role = LoopNest::Role;
    job.throwIfCancelled();
    Parameters parameters{.parallelCount = narrow(tile.count(Role::Parallel)),
                          .serialCount = narrow(tile.count(Role::Serial)),
                          .groups = narrow(launch.groups),
                          .continues = launch.continues};
    std::ranges::transform(launch.settings, parameters.settings.begin(), narrow);
    Dispatch dispatch{.groups = launch.groups, .work = tile.work(), .stopwatch = stopwatch};
    Specialization specialization{buildFor(tile, launch)};
    auto& constants = specialization.constants;
    for (std::size_t slot = 0; slot < operandSlots; ++slot) {
        dispatch.operands[slot] = bind(tile, slot, parameters);
        constants[slot] = static_cast<std::uint32_t>(tile.operands[slot].type);
        constants[operandSlots + slot] = static_cast<std::uint32_t>(tile.operands[slot].access);
    }
    constants[8] = static_cast<std::uint32_t>(launch.type);
    std::size_t rank = 0;
    const auto add = [&](const LoopNest::Axis& axis, std::uint32_t& ofItsKind) {
        Parameters::Axis& to = parameters.axes.at(rank++);
        to = {.length = narrow(axis.length), .start = narrow(axis.start)};
        std::ranges::transform(axis.strides, to.strides.begin(), narrow);
        ++ofItsKind;
    };
    for (const LoopNest::Axis& axis : tile.named)
        add(axis, constants[9]);
    for (const Role role : {Role::Parallel, Role::Serial})
        for (const LoopNest::Axis& axis : tile.others)
            if (axis.role == role && axis.length > 1)
                add(axis, constants[role == Role::Parallel ? 10 : 11]);
    std::ranges::transform(launch.constants, constants.begin() + 12, narrow);

    try {
        dispatch.pipeline = device.pipelines().of(specialization);
    } catch (const Refusal& refusal) {
        throw Declined(phrase("{} cannot make a pipeline: {}", device.info().name, refusal.what()));
    }
    const ByteView bytes =
        std::as_bytes(std::span(&parameters, 1)).first(offsetof(Parameters, axes) + rank * sizeof(Parameters::Axis));
    dispatch.parameters.assign(bytes.begin(), bytes.end());
    prepared.push_back(std::move(dispatch));
}

void Call::submit() const {
    for (const Dispatch& dispatch : std::exchange(prepared, {})) {
        job.checkpoint();
        device.queue().dispatch(dispatch);
        job.advance(dispatch.work);
    }
    temporaries.clear();
}

} // namespace loupe::vulkan
