#include "engine/tensor/layout.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace loupe {
namespace {

void requireAxis(const Layout& layout, int axis) {
    if (axis < 0 || axis >= layout.rank())
        fail("there is no axis {} in a tensor of rank {}", axis, layout.rank());
}

void requirePosition(const Layout& layout, int axis, std::int64_t position) {
    if (position < 0 || position >= layout.shape[axis])
        fail("index {} is outside axis {}, which has length {}", position, axis, layout.shape[axis]);
}

} // namespace

std::int64_t elementCount(const Shape& shape) {
    if (std::ssize(shape) > limits::rank)
        limits::requireRank(std::ssize(shape));
    std::int64_t count = 1;
    bool empty = false;
    for (const std::int64_t length : shape) {
        if (length < 0)
            fail("its shape has the negative length {}", length);
        empty = empty || length == 0;
        count = checkedMultiply(count, std::max<std::int64_t>(length, 1));
    }
    return empty ? 0 : count;
}

Index indexAt(const Shape& shape, std::int64_t position) {
    Index index(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
        index[axis] = position % shape[axis];
    return index;
}

std::int64_t positionOf(const Shape& shape, const Index& index) {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        position = position * shape[axis] + index[axis];
    return position;
}

Layout Layout::rowMajor(Shape shape, std::int64_t itemSize, std::int64_t offset) {
    elementCount(shape);
    Layout layout{.shape = std::move(shape), .offset = offset};
    layout.strides.resize(layout.shape.size());
    std::int64_t stride = itemSize;
    for (int axis = layout.rank() - 1; axis >= 0; --axis) {
        layout.strides[axis] = stride;
        stride = checkedMultiply(stride, std::max<std::int64_t>(layout.shape[axis], 1));
    }
    return layout;
}

Layout Layout::columnMajor(Shape shape, std::int64_t itemSize, std::int64_t offset) {
    std::ranges::reverse(shape);
    Layout layout = rowMajor(std::move(shape), itemSize, offset);
    std::ranges::reverse(layout.shape);
    std::ranges::reverse(layout.strides);
    return layout;
}

std::int64_t Layout::addressOf(const Index& index) const {
    if (index.size() != shape.size())
        fail("{} indices were given for a tensor of rank {}", index.size(), rank());
    std::int64_t address = offset;
    for (int axis = 0; axis < rank(); ++axis) {
        requirePosition(*this, axis, index[axis]);
        address += index[axis] * strides[axis];
    }
    return address;
}

Range Layout::extent(std::int64_t itemSize) const {
    if (std::ranges::any_of(shape, [](std::int64_t length) { return length <= 0; }) && count() == 0)
        return {offset, offset};
    Range range{offset, checkedAdd(offset, itemSize)};
    for (int axis = 0; axis < rank(); ++axis) {
        const std::int64_t reach = checkedMultiply(strides[axis], shape[axis] - 1);
        std::int64_t& side = reach < 0 ? range.begin : range.end;
        side = checkedAdd(side, reach);
    }
    return range;
}

bool Layout::isRowMajor(std::int64_t itemSize) const {
    std::int64_t stride = itemSize;
    for (int axis = rank() - 1; axis >= 0; stride = checkedMultiply(stride, shape[axis--]))
        if (shape[axis] != 1 && strides[axis] != stride)
            return count() == 0;
    return true;
}

Layout Layout::sliced(int axis, std::int64_t start, std::int64_t length, std::int64_t step) const {
    requireAxis(*this, axis);
    if (length < 0 || step == 0)
        fail("a slice cannot have length {} and step {}", length, step);
    Layout view = *this;
    view.shape[axis] = length;
    if (length > 0) {
        requirePosition(*this, axis, start);
        requirePosition(*this, axis, checkedAdd(start, checkedMultiply(length - 1, step)));
        view.offset += start * strides[axis];
    }
    view.strides[axis] = checkedMultiply(strides[axis], step);
    return view;
}

Layout Layout::selected(int axis, std::int64_t position) const {
    Layout view = sliced(axis, position, 1);
    view.shape.erase(view.shape.begin() + axis);
    view.strides.erase(view.strides.begin() + axis);
    return view;
}

Layout Layout::reversed(int axis) const {
    requireAxis(*this, axis);
    return sliced(axis, shape[axis] - 1, shape[axis], -1);
}

Layout Layout::permuted(const Axes& axes) const {
    if (!std::ranges::is_permutation(axes, std::views::iota(0, rank())))
        fail("a permutation must name each of the {} axes once", rank());
    Layout view{.offset = offset};
    for (const int axis : axes) {
        view.shape.push_back(shape[axis]);
        view.strides.push_back(strides[axis]);
    }
    return view;
}

Layout Layout::expanded(const Shape& target) const {
    elementCount(target);
    const int added = static_cast<int>(target.size()) - rank();
    Layout view{target, Strides(target.size()), offset};
    for (int axis = 0; axis < rank(); ++axis) {
        if (added < 0 || (shape[axis] != 1 && shape[axis] != target[added + axis]))
            fail("shape {} cannot be broadcast to {}", shapeText(shape), shapeText(target));
        if (shape[axis] == target[added + axis])
            view.strides[added + axis] = strides[axis];
    }
    return view;
}

Layout Layout::nested(const Layout& inner) const {
    limits::requireRank(rank() + inner.rank());
    Layout view = *this;
    view.shape.insert(view.shape.end(), inner.shape.begin(), inner.shape.end());
    view.strides.insert(view.strides.end(), inner.strides.begin(), inner.strides.end());
    view.offset = checkedAdd(offset, inner.offset);
    return view;
}

std::optional<Layout> Layout::reshaped(const Shape& target, std::int64_t itemSize) const {
    if (elementCount(target) != count())
        fail("shape {} cannot be reshaped to {}", shapeText(shape), shapeText(target));
    Layout view = rowMajor(target, itemSize, offset);
    if (count() <= 1)
        return view;

    // Each merged axis must be divided among whole new axes, from the innermost out.
    const Layout runs = merged();
    int run = runs.rank() - 1;
    std::int64_t taken = 1;
    for (int axis = view.rank() - 1; axis >= 0; --axis) {
        if (taken == runs.shape[run] && target[axis] != 1) {
            --run;
            taken = 1;
        }
        view.strides[axis] = runs.strides[run] * taken;
        taken *= target[axis];
        if (runs.shape[run] % taken != 0)
            return std::nullopt;
    }
    return view;
}

Layout Layout::merged() const {
    if (count() == 0)
        return {{0}, {0}, offset};
    Layout flat{.offset = offset};
    for (int axis = 0; axis < rank(); ++axis) {
        if (shape[axis] == 1)
            continue;
        if (!flat.shape.empty() && flat.strides.back() == strides[axis] * shape[axis]) {
            flat.shape.back() *= shape[axis];
            flat.strides.back() = strides[axis];
        } else {
            flat.shape.push_back(shape[axis]);
            flat.strides.push_back(strides[axis]);
        }
    }
    return flat;
}

StorageOrder::StorageOrder(const Layout& original) : m_original(original) {
    for (int axis = 0; axis < original.rank(); ++axis)
        if (original.shape[axis] == 0 || (original.shape[axis] > 1 && original.strides[axis] != 0))
            m_axes.push_back(axis);
    std::ranges::sort(m_axes, {}, [&](int axis) { return std::pair(-std::abs(original.strides[axis]), axis); });

    Layout sorted{.offset = original.extent(0).begin};
    for (const int axis : m_axes) {
        sorted.shape.push_back(original.shape[axis]);
        sorted.strides.push_back(std::abs(original.strides[axis]));
    }
    m_layout = sorted.merged();
}

Index StorageOrder::indexAt(std::int64_t position) const {
    Index index(m_original.shape.size());
    for (std::size_t order = m_axes.size(); order-- > 0;) {
        const int axis = m_axes[order];
        const std::int64_t length = m_original.shape[axis];
        index[axis] = m_original.strides[axis] < 0 ? length - 1 - position % length : position % length;
        position /= length;
    }
    return index;
}

std::int64_t StorageOrder::positionOf(const Index& index) const {
    std::int64_t position = 0;
    for (const int axis : m_axes) {
        const std::int64_t length = m_original.shape[axis];
        position = position * length + (m_original.strides[axis] < 0 ? length - 1 - index.at(axis) : index.at(axis));
    }
    return position;
}

} // namespace loupe
