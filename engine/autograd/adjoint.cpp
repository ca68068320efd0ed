#include "engine/autograd/adjoint.h"

#include "engine/ops/dispatcher.h"
#include "engine/ops/elementwise.h"
#include "engine/ops/reductions.h"
#include "engine/tensor/sharing/overlap.h"

namespace loupe::autograd {
namespace {

using ops::Function;

/// `first`, and then the indices of a place.
std::vector<Tensor> withIndices(const Tensor& first, const Place& place) {
    std::vector operands = {first};
    for (const auto& index : place.indices)
        operands.push_back(*index);
    return operands;
}

Shape shapeOf(const Place& place) {
    return {place.layout.shape.begin() + std::ssize(place.indices), place.layout.shape.end()};
}

} // namespace

Tensor Adjoint::mirrored(const Layout& layout) {
    const std::int64_t size = sizeOf(m_type);
    if (!m_mirror)
        m_mirror = ops::zeros(kernel::computeType(m_type), {m_extent.size() / size});
    const Tensor& mirror = *m_mirror;
    if (const auto single = std::exchange(m_single, std::nullopt))
        addToMirror(single->first, single->second);
    const auto scaled = [&](std::int64_t bytes) { return bytes / size * mirror.type().size(); };
    Layout image{layout.shape, layout.strides, scaled(layout.offset - m_extent.begin)};
    std::ranges::transform(image.strides, image.strides.begin(), scaled);
    return mirror.viewAs(std::move(image));
}

void Adjoint::addToMirror(const Layout& layout, const Tensor& gradient) {
    const Tensor sums = mirrored(layout);
    if (selfOverlap(layout, sizeOf(m_type)) == Overlap::No)
        return ops::mapInto(sums, Function::Add, sums.scalar(), {sums, gradient});
    // A scatter adds one element after another, so it can add to one of them twice.
    const Tensor zero = ops::broadcastTo(ops::scalar(std::int64_t{0}), layout.shape);
    ops::dispatch(kernel::Scatter{true}, {gradient, zero}, {ops::unsqueeze(sums, 0)});
}

std::optional<Tensor> Adjoint::singleFor(const Layout& layout) const {
    if (m_single && !m_mirror && m_single->first.merged() == layout.merged())
        return ops::reshape(m_single->second, layout.shape);
    return std::nullopt;
}

void Adjoint::addWhole(const Layout& layout, const Tensor& gradient) {
    const Scalar type = kernel::computeType(m_type);
    const Tensor whole = ops::broadcastTo(ops::cast(gradient, type), layout.shape);
    if (empty())
        m_single = {layout, whole};
    else if (const auto earlier = singleFor(layout))
        m_single = {layout, ops::map(Function::Add, type, {*earlier, whole})};
    else
        addToMirror(layout, whole);
}

void Adjoint::add(const Place& place, const Tensor& gradient) {
    const Scalar type = kernel::computeType(m_type);
    if (!place.indices.empty())
        return ops::dispatch(kernel::Scatter{true},
                             withIndices(ops::broadcastTo(ops::cast(gradient, type), shapeOf(place)), place),
                             {mirrored(place.layout)});
    Layout distinct = place.layout;
    Axes repeated;
    for (int axis = 0; axis < distinct.rank(); ++axis) {
        if (distinct.strides[axis] == 0 && distinct.shape[axis] > 1) {
            repeated.push_back(axis);
            distinct.shape[axis] = 1;
        }
    }
    addWhole(distinct, repeated.empty()
                           ? gradient
                           : ops::reduce(ops::Reduction::Sum, ops::broadcastTo(gradient, place.layout.shape),
                                         {repeated, true}, type));
}

Tensor Adjoint::read(const Layout& layout) {
    const Scalar type = kernel::computeType(m_type);
    if (empty() || layout.count() == 0)
        return ops::zeros(type, layout.shape);
    if (const auto single = singleFor(layout))
        return *single;
    if (selfOverlap(layout, sizeOf(m_type)) == Overlap::No)
        return mirrored(layout);
    Adjoint counts(m_type, m_extent);
    counts.add({layout}, ops::scalar(true));
    return ops::map(Function::Divide, type, {mirrored(layout), counts.mirrored(layout)});
}

Tensor Adjoint::take(const Place& place, bool clear) {
    if (const auto single = place.indices.empty() ? singleFor(place.layout) : std::nullopt) {
        if (clear)
            m_single.reset();
        return *single;
    }
    Tensor written = mirrored(place.layout);
    if (place.indices.empty()) {
        if (!clear)
            return written;
        Tensor gradient = ops::copy(written);
        ops::copyInto(written, ops::scalar(false));
        return gradient;
    }
    Tensor gradient = ops::blank(written.scalar(), shapeOf(place));
    ops::dispatch(kernel::Gather{}, withIndices(written, place), {gradient});
    if (clear)
        ops::dispatch(kernel::Scatter{false},
                      withIndices(ops::broadcastTo(ops::zeros(written.scalar(), {}), gradient.shape()), place),
                      {written});
    return gradient;
}

} // namespace loupe::autograd
