#include "engine/vulkan/loop_nest.h"

namespace loupe::vulkan {
namespace {

using Axis = LoopNest::Axis;

template <typename Self>
auto& axisAt(Self& nest, std::size_t number) {
    return number < nest.named.size() ? nest.named[number] : nest.others[number - nest.named.size()];
}

std::size_t rankOf(const LoopNest& nest) {
    return nest.named.size() + nest.others.size();
}

/// The axis to halve, which is the one that weighs most in whatever is over its limit.
std::optional<std::size_t> axisToCut(const LoopNest& nest, const TileLimits& limits) {
    const auto heaviest = [&](const auto& weightOf) {
        std::optional<std::size_t> found;
        for (std::size_t number = 0; number < rankOf(nest); ++number) {
            const Axis& axis = axisAt(nest, number);
            if (axis.length == 1 || axis.role == LoopNest::Role::Whole)
                continue;
            if (!found || (!limits.inOrder && weightOf(axis) > weightOf(axisAt(nest, *found))))
                found = number;
        }
        return found;
    };
    for (std::size_t slot = 0; slot < operandSlots; ++slot) {
        const LoopNest::Operand& operand = nest.operands[slot];
        if (!operand.block || operand.window ||
            nest.reach(slot).size() * sizeOf(operand.type) <= limits.bytes - 2 * Allocator::alignment)
            continue;
        if (const auto axis =
                heaviest([&](const Axis& each) { return std::abs(each.strides[slot]) * (each.length - 1); }))
            return axis;
        throw std::logic_error("an axis that cannot be cut is longer than a binding");
    }
    if (nest.work(LoopNest::Role::Serial) > limits.serial)
        return heaviest([](const Axis& axis) { return axis.role == LoopNest::Role::Serial ? axis.length : 0; });
    if (nest.work() > limits.work)
        return heaviest([](const Axis& axis) { return axis.length; });
    return std::nullopt;
}

} // namespace

LoopNest::Operand LoopNest::operandOf(const View& view) {
    return {view.block, view.type, view.access, view.bits, view.layout.offset / sizeOf(view.type)};
}

LoopNest::LoopNest(const Views& views) {
    std::ranges::transform(views, operands.begin(), operandOf);
}

LoopNest::Axis LoopNest::axisOf(const Views& views, int axis, std::int64_t length, Role role) {
    Axis made{.length = length, .role = role};
    std::ranges::transform(views, made.strides.begin(),
                           [&](const View& view) { return length > 1 ? view.stride(axis) : 0; });
    return made;
}

void LoopNest::addAxes(const Views& views, const Shape& shape, Role role, std::optional<std::size_t> inOrderOf,
                       const std::function<bool(int)>& wanted) {
    std::vector<Axis> axes;
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        if (shape[axis] > 1 && (!wanted || wanted(axis)))
            axes.push_back(axisOf(views, axis, shape[axis], role));
    if (inOrderOf)
        std::ranges::stable_sort(axes, std::greater(),
                                 [&](const Axis& axis) { return std::abs(axis.strides[*inOrderOf]); });
    const std::size_t first = others.size();
    for (const Axis& inner : axes) {
        const auto spans = [&](std::int64_t outer, std::int64_t stride) { return outer == stride * inner.length; };
        if (others.size() > first && std::ranges::equal(others.back().strides, inner.strides, spans))
            others.back() = {others.back().length * inner.length, inner.strides, role};
        else
            others.push_back(inner);
    }
}

std::int64_t LoopNest::count(Role role) const {
    std::int64_t product = 1;
    for (const Axis& axis : others)
        product *= axis.role == role ? axis.length : 1;
    return product;
}

std::int64_t LoopNest::work(std::optional<Role> role) const {
    double product = 1;
    for (std::size_t number = 0; number < rankOf(*this); ++number)
        if (const Axis& axis = axisAt(*this, number); !role || axis.role == role)
            product *= static_cast<double>(axis.length);
    return static_cast<std::int64_t>(std::min(product, static_cast<double>(largestSize)));
}

Range LoopNest::reach(std::size_t slot) const {
    Range range{operands[slot].offset, operands[slot].offset + 1};
    for (std::size_t number = 0; number < rankOf(*this); ++number) {
        const Axis& axis = axisAt(*this, number);
        (axis.strides[slot] < 0 ? range.begin : range.end) += axis.strides[slot] * (axis.length - 1);
    }
    return range;
}

bool LoopNest::continues() const {
    const auto isLater = [](const Axis& axis) { return axis.role == Role::Serial && axis.start > 0; };
    return std::ranges::any_of(named, isLater) || std::ranges::any_of(others, isLater);
}

LoopNest LoopNest::narrowed(std::size_t axis, std::int64_t start, std::int64_t length) const {
    LoopNest part = *this;
    Axis& cut = axisAt(part, axis);
    cut.start += start;
    cut.length = length;
    for (std::size_t slot = 0; slot < operandSlots; ++slot)
        part.operands[slot].offset += start * cut.strides[slot];
    return part;
}

void forEachTile(const LoopNest& nest, const TileLimits& limits, const std::function<void(const LoopNest&)>& visit) {
    const std::optional<std::size_t> axis = axisToCut(nest, limits);
    if (!axis)
        return visit(nest);
    constexpr std::int64_t wholeTiles = 128; // Of a product, and whole quads too.
    const std::int64_t length = axisAt(nest, *axis).length;
    const std::int64_t half =
        length > 2 * wholeTiles ? divideRoundingUp(length / 2, wholeTiles) * wholeTiles : length / 2;
    forEachTile(nest.narrowed(*axis, 0, half), limits, visit);
    forEachTile(nest.narrowed(*axis, half, length - half), limits, visit);
}

} // namespace loupe::vulkan
