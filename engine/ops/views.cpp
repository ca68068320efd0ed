#include "engine/ops/views.h"

#include "engine/platform/checked.h"

#include <fmt/ranges.h>

#include <numeric>

namespace loupe::ops {
namespace {

Tensor halfOf(const Tensor& complex, bool imaginary) {
    const DType type = DType(realTypeOf(complex.scalar())).bigEndian(complex.type().byteSwapped());
    Layout layout = complex.layout();
    layout.offset += imaginary ? type.size() : 0;
    const Tensor half(type, std::move(layout), complex.storage());
    return complex.isNegated() != (imaginary && complex.isConjugated()) ? half.negated() : half;
}

} // namespace

std::string tupleText(const Shape& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

int axisOf(std::int64_t axis, int rank) {
    if (axis < -rank || axis >= rank)
        throw OutOfRange(phrase("axis {} is out of range for a tensor of rank {}", axis, rank));
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Axes axesOf(const Integers& axes, int rank) {
    Axes checked;
    for (const std::int64_t axis : axes) {
        if (std::ranges::count(checked, axisOf(axis, rank)) > 0)
            fail("axis {} is given twice", axis);
        checked.push_back(axisOf(axis, rank));
    }
    return checked;
}

Axes allAxes(int rank) {
    Axes axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Axes otherAxes(const Axes& axes, int rank) {
    Axes others = allAxes(rank);
    others.removeIf([&](int axis) { return std::ranges::count(axes, axis) > 0; });
    return others;
}

Axes inverted(const Axes& permutation) {
    Axes inverse(permutation.size());
    for (int place = 0; place < std::ssize(permutation); ++place)
        inverse[permutation[place]] = place;
    return inverse;
}

Shape lengthsOf(const Shape& shape, const Axes& axes) {
    Shape lengths;
    for (const int axis : axes)
        lengths.push_back(shape[axis]);
    return lengths;
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
    Shape both = a.size() >= b.size() ? a : b;
    const Shape& shorter = a.size() >= b.size() ? b : a;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        std::int64_t& length = both[both.size() - shorter.size() + axis];
        if (length == 1)
            length = shorter[axis];
        else if (shorter[axis] != 1 && shorter[axis] != length)
            fail("shapes {} and {} cannot be broadcast together", tupleText(a), tupleText(b));
    }
    return both;
}

Shape resolvedShape(Shape shape, std::int64_t count) {
    const Shape asked = shape;
    if (std::ranges::count(shape, -1) > 1)
        fail("only one length of {} can be left as -1", tupleText(asked));
    if (const auto unknown = std::ranges::find(shape, -1); unknown != shape.end()) {
        *unknown = 1;
        const std::int64_t known = elementCount(shape);
        if (known == 0)
            fail("the -1 in {} could be any length, since another is 0", tupleText(asked));
        *unknown = count / known;
    }
    if (elementCount(shape) != count)
        fail("{} elements cannot take the shape {}", count, tupleText(asked));
    return shape;
}

Slice::Span Slice::within(std::int64_t length) const {
    if (step == 0)
        fail("the step of a slice cannot be zero");
    const std::int64_t lowest = step < 0 ? -1 : 0;
    const std::int64_t highest = length + lowest;
    const auto clamped = [&](std::int64_t at) { return std::clamp(at < 0 ? at + length : at, lowest, highest); };
    const std::int64_t first = start ? clamped(*start) : step < 0 ? highest : lowest;
    const std::int64_t end = stop ? clamped(*stop) : step < 0 ? lowest : highest;
    if (step < 0)
        return {first, end < first ? (end - first + 1) / step + 1 : 0};
    return {first, first < end ? (end - first - 1) / step + 1 : 0};
}

Tensor slice(const Tensor& tensor, int axis, const Slice& range) {
    const std::int64_t length = tensor.shape()[axis];
    const auto [first, count] = range.within(length);
    constexpr std::int64_t hugeStep = std::int64_t{1} << 31;
    const std::int64_t longest = std::max(length, hugeStep);
    return tensor.viewAs(tensor.layout().sliced(axis, first, count, std::clamp(range.step, -longest, longest)));
}

Tensor narrow(const Tensor& tensor, int axis, std::int64_t start, std::int64_t length) {
    if (start < 0 || length < 0 || start > tensor.shape()[axis] - length)
        fail("{} elements from position {} do not fit in axis {}, which has length {}", length, start, axis,
             tensor.shape()[axis]);
    return tensor.viewAs(tensor.layout().sliced(axis, start, length));
}

Tensor select(const Tensor& tensor, int axis, std::int64_t position) {
    const std::int64_t length = tensor.shape()[axis];
    if (position < -length || position >= length)
        throw OutOfRange(phrase("index {} is out of range for axis {}, which has length {}", position, axis, length));
    return tensor.viewAs(tensor.layout().selected(axis, position < 0 ? position + length : position));
}

Tensor flip(const Tensor& tensor, const Axes& axes) {
    Layout layout = tensor.layout();
    for (const int axis : axes)
        layout = layout.reversed(axis);
    return tensor.viewAs(std::move(layout));
}

Tensor permute(const Tensor& tensor, const Axes& axes) {
    return tensor.viewAs(tensor.layout().permuted(axes));
}

Tensor reverseAxes(const Tensor& tensor) {
    Axes axes = allAxes(tensor.rank());
    std::ranges::reverse(axes);
    return permute(tensor, axes);
}

Tensor swapAxes(const Tensor& tensor, int a, int b) {
    Axes axes = allAxes(tensor.rank());
    std::swap(axes[a], axes[b]);
    return permute(tensor, axes);
}

Tensor moveAxes(const Tensor& tensor, const Axes& from, const Axes& to) {
    if (from.size() != to.size())
        fail("{} axes cannot be moved to {} places", from.size(), to.size());
    const Axes rest = otherAxes(from, tensor.rank());
    const Axes free = otherAxes(to, tensor.rank());
    Axes axes(tensor.rank());
    for (std::size_t at = 0; at < from.size(); ++at)
        axes[to[at]] = from[at];
    for (std::size_t at = 0; at < rest.size(); ++at)
        axes[free[at]] = rest[at];
    return permute(tensor, axes);
}

Tensor broadcastTo(const Tensor& tensor, const Shape& shape) {
    return tensor.shape() == shape ? tensor : tensor.viewAs(tensor.layout().expanded(shape));
}

std::optional<Tensor> reshapeView(const Tensor& tensor, const Shape& shape) {
    if (shape == tensor.shape())
        return tensor;
    if (auto layout = tensor.layout().reshaped(resolvedShape(shape, tensor.count()), tensor.type().size()))
        return tensor.viewAs(std::move(*layout));
    return std::nullopt;
}

Tensor unsqueeze(const Tensor& tensor, int axis, std::optional<std::int64_t> stride) {
    Layout layout = tensor.layout();
    const std::int64_t natural =
        axis < tensor.rank() ? checkedMultiply(layout.shape[axis], layout.strides[axis]) : tensor.type().size();
    layout.shape.insert(layout.shape.begin() + axis, 1);
    layout.strides.insert(layout.strides.begin() + axis, stride.value_or(natural));
    return tensor.viewAs(std::move(layout));
}

Tensor squeeze(const Tensor& tensor, const Axes& axes) {
    Layout layout = tensor.layout();
    for (int axis = tensor.rank() - 1; axis >= 0; --axis)
        if (layout.shape[axis] == 1 && std::ranges::count(axes, axis) > 0)
            layout = layout.selected(axis, 0);
    return tensor.viewAs(std::move(layout));
}

Tensor diagonal(const Tensor& tensor, std::int64_t offset, int rows, int columns) {
    if (rows == columns)
        fail("a diagonal needs two different axes");
    const Layout& whole = tensor.layout();
    const std::int64_t down = std::max<std::int64_t>(-checkedMagnitude(offset), 0);
    const std::int64_t across = std::max<std::int64_t>(offset, 0);
    const std::int64_t length =
        std::max<std::int64_t>(std::min(whole.shape[rows] - down, whole.shape[columns] - across), 0);
    const Axes rest = otherAxes({rows, columns}, tensor.rank());
    Layout layout{lengthsOf(whole.shape, rest), lengthsOf(whole.strides, rest), whole.offset};
    layout.shape.push_back(length);
    layout.strides.push_back(whole.strides[rows] + whole.strides[columns]);
    if (length > 0)
        layout.offset += down * whole.strides[rows] + across * whole.strides[columns];
    return tensor.viewAs(std::move(layout));
}

Tensor slidingWindows(const Tensor& tensor, int axis, std::int64_t size, std::int64_t step) {
    Layout layout = tensor.layout();
    if (size < 0 || size > layout.shape[axis])
        fail("a window of {} does not fit in axis {}, which has length {}", size, axis, layout.shape[axis]);
    if (step <= 0)
        fail("the step between windows must be positive, not {}", step);
    layout.shape.push_back(size);
    layout.strides.push_back(layout.strides[axis]);
    layout.shape[axis] = (layout.shape[axis] - size) / step + 1;
    layout.strides[axis] = checkedMultiply(layout.strides[axis], step);
    return tensor.viewAs(std::move(layout));
}

std::vector<Tensor> split(const Tensor& tensor, int axis, const Integers& lengths) {
    std::vector<Tensor> parts;
    std::int64_t start = 0;
    for (const std::int64_t length : lengths) {
        parts.push_back(narrow(tensor, axis, start, length));
        start += length;
    }
    if (start != tensor.shape()[axis])
        fail("the parts add up to {}, but axis {} has length {}", start, axis, tensor.shape()[axis]);
    return parts;
}

Tensor reinterpret(const Tensor& tensor, Scalar type) {
    if (tensor.isConjugated() || tensor.isNegated())
        fail("a conjugated or negated view cannot be seen as another type; copy it first");
    Layout layout = tensor.layout();
    const std::int64_t from = tensor.type().size();
    const std::int64_t to = sizeOf(type);
    if (from != to) {
        if (tensor.rank() == 0 || (layout.strides.back() != from && layout.shape.back() != 1 && tensor.count() != 0))
            fail("to view {} as {}, which has another size, the last axis must be contiguous", tensor.type().name(),
                 nameOf(type));
        const std::int64_t bytes = layout.shape.back() * from;
        if (bytes % to != 0)
            fail("the {} bytes of the last axis are no whole number of {} elements", bytes, nameOf(type));
        layout.shape.back() = bytes / to;
        layout.strides.back() = to;
    }
    return {type, std::move(layout), tensor.storage()};
}

Tensor realPart(const Tensor& tensor) {
    return classOf(tensor.scalar()) == TypeClass::Complex ? halfOf(tensor, false) : tensor;
}

Tensor imaginaryPart(const Tensor& tensor) {
    if (classOf(tensor.scalar()) != TypeClass::Complex)
        fail("a tensor of {} has no imaginary part", tensor.type().name());
    return halfOf(tensor, true);
}

} // namespace loupe::ops
