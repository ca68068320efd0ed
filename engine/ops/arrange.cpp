#include "engine/ops/arrange.h"

#include "engine/ops/indexing.h"
#include "engine/platform/checked.h"

namespace loupe::ops {
namespace {

void requireCounts(const Integers& times) {
    if (std::ranges::any_of(times, [](std::int64_t count) { return count < 0; }))
        fail("a number of repeats cannot be negative");
}

/// For each position of a padded axis, the one of the original that it shows.
Tensor borderIndices(std::int64_t length, Margins margins, Border border) {
    using enum Function;
    const auto combine = [](Function function, const Tensor& a, const Tensor& b) {
        return map(function, Scalar::Int64, {a, b});
    };
    const Tensor positions =
        sequence(Scalar::Int64, checkedAdd(length, checkedAdd(margins.before, margins.after)), -margins.before);
    if (border == Border::Edge || length == 1)
        return combine(Minimum, combine(Maximum, positions, scalar(std::int64_t{0})), scalar(length - 1));
    if (border == Border::Wrap)
        return combine(Modulo, positions, scalar(length));
    const std::int64_t period = border == Border::Reflect ? 2 * length - 2 : 2 * length;
    const Tensor phase = combine(Modulo, positions, scalar(period));
    return combine(Minimum, phase, combine(Subtract, scalar(border == Border::Reflect ? period : period - 1), phase));
}

} // namespace

Tensor concatenate(const std::vector<Tensor>& parts, std::int64_t axis, Scalar type) {
    if (parts.empty())
        fail("there is nothing to join");
    const Tensor& first = parts.front();
    const int along = axisOf(axis, first.rank());
    const Axes others = otherAxes({along}, first.rank());
    Shape shape = first.shape();
    shape[along] = 0;
    for (const Tensor& part : parts) {
        if (part.rank() != first.rank() || lengthsOf(part.shape(), others) != lengthsOf(shape, others))
            fail("shapes {} and {} cannot be joined along axis {}", tupleText(first.shape()), tupleText(part.shape()),
                 along);
        shape[along] = checkedAdd(shape[along], part.shape()[along]);
    }
    Tensor joined = blank(type, shape);
    std::int64_t start = 0;
    for (const Tensor& part : parts) {
        copyInto(narrow(joined, along, start, part.shape()[along]), part);
        start += part.shape()[along];
    }
    return joined;
}

Tensor stack(std::vector<Tensor> parts, std::int64_t axis, Scalar type) {
    for (const Tensor& part : parts)
        if (part.shape() != parts.front().shape())
            fail("shapes {} and {} differ, so they cannot be stacked", tupleText(parts.front().shape()),
                 tupleText(part.shape()));
    for (Tensor& part : parts)
        part = unsqueeze(part, axisOf(axis, part.rank() + 1));
    return concatenate(parts, axis, type);
}

Tensor tile(const Tensor& tensor, Shape times) {
    requireCounts(times);
    Tensor source = tensor;
    while (source.rank() < std::ssize(times))
        source = unsqueeze(source, 0);
    times.insert(times.begin(), source.rank() - times.size(), 1);
    Layout spread{.offset = source.layout().offset};
    Shape shape;
    for (int axis = 0; axis < source.rank(); ++axis) {
        spread.shape.insert(spread.shape.end(), {times[axis], source.shape()[axis]});
        spread.strides.insert(spread.strides.end(), {0, source.layout().strides[axis]});
        shape.push_back(checkedMultiply(times[axis], source.shape()[axis]));
    }
    return reshape(copy(source.viewAs(std::move(spread))), shape);
}

Tensor repeat(const Tensor& tensor, int axis, const Integers& times) {
    requireCounts(times);
    if (times.size() == 1) {
        Shape spread = tensor.shape();
        spread.insert(spread.begin() + axis + 1, times.front());
        Shape shape = tensor.shape();
        shape[axis] = checkedMultiply(shape[axis], times.front());
        return reshape(copy(broadcastTo(unsqueeze(tensor, axis + 1), spread)), shape);
    }
    if (std::ssize(times) != tensor.shape()[axis])
        fail("there are {} numbers of repeats for {} elements", times.size(), tensor.shape()[axis]);
    std::int64_t total = 0;
    for (const std::int64_t count : times)
        total = checkedAdd(total, count);
    requireMemory(checkedMultiply(total, 2 * sizeof(std::int64_t)));
    Integers positions;
    for (std::int64_t position = 0; position < std::ssize(times); ++position)
        positions.insert(positions.end(), times[position], position);
    return Picks::slices(tensor, axis, indexTensor(positions)).gather();
}

Tensor roll(const Tensor& tensor, int axis, std::int64_t shift) {
    const std::int64_t length = tensor.shape()[axis];
    const std::int64_t moved = length == 0 ? 0 : (shift % length + length) % length;
    return concatenate({narrow(tensor, axis, length - moved, moved), narrow(tensor, axis, 0, length - moved)}, axis,
                       tensor.scalar());
}

Tensor pad(const Tensor& tensor, const std::vector<Margins>& margins, const Tensor& value) {
    Tensor kept = tensor;
    Shape shape = tensor.shape();
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        const auto [before, after] = margins[axis];
        shape[axis] = checkedAdd(shape[axis], checkedAdd(before, after));
        const std::int64_t cut = std::max<std::int64_t>(-before, 0);
        kept = narrow(kept, axis, cut, tensor.shape()[axis] - cut - std::max<std::int64_t>(-after, 0));
    }
    Tensor padded = copy(broadcastTo(value, shape), tensor.scalar());
    Tensor inner = padded;
    for (int axis = 0; axis < tensor.rank(); ++axis)
        inner = narrow(inner, axis, std::max<std::int64_t>(margins[axis].before, 0), kept.shape()[axis]);
    copyInto(inner, kept);
    return padded;
}

Tensor pad(const Tensor& tensor, const std::vector<Margins>& margins, Border border) {
    Tensor padded = tensor;
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        if (margins[axis].before == 0 && margins[axis].after == 0)
            continue;
        if (tensor.shape()[axis] == 0)
            fail("axis {} is empty, so it has no elements to pad with", axis);
        padded = Picks::slices(padded, axis, borderIndices(tensor.shape()[axis], margins[axis], border)).gather();
    }
    return padded.storage() == tensor.storage() ? copy(tensor) : padded;
}

Tensor triangle(const Tensor& tensor, std::int64_t offset, bool upper) {
    if (tensor.rank() < 2)
        fail("a triangle needs at least 2 axes, not {}", tensor.rank());
    const Tensor edge =
        unsqueeze(sequence(Scalar::Int64, tensor.shape()[tensor.rank() - 2], checkedMagnitude(offset)), 1);
    const Tensor columns = sequence(Scalar::Int64, tensor.shape().back());
    const Tensor kept = map(Function::LessEqual, Scalar::Int64, {upper ? edge : columns, upper ? columns : edge});
    return map(Function::Where, tensor.scalar(), {kept, tensor, scalar(false)});
}

Tensor diagonalMatrix(const Tensor& values, std::int64_t offset) {
    const std::int64_t side = checkedAdd(values.count(), std::abs(checkedMagnitude(offset)));
    Tensor matrix = zeros(values.scalar(), {side, side});
    copyInto(diagonal(matrix, offset, 0, 1), values);
    return matrix;
}

Tensor oneHot(const Tensor& indices, std::int64_t depth) {
    return map(Function::Equal, Scalar::Int64, {unsqueeze(indices, indices.rank()), sequence(Scalar::Int64, depth)});
}

} // namespace loupe::ops
