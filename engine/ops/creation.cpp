#include "engine/ops/creation.h"

#include "engine/ops/dispatcher.h"
#include "engine/ops/elementwise.h"
#include "engine/platform/checked.h"

#include <cmath>

namespace loupe::ops {
namespace {

double realOf(const Number& number) {
    return std::visit([](auto value) { return static_cast<double>(std::real(value)); }, number);
}

Tensor allocated(Scalar type, const Shape& shape, const AxisOrder& order, Filling filling) {
    if (std::ranges::any_of(shape, [](std::int64_t length) { return length < 0; }))
        fail("the shape {} has a negative length", tupleText(shape));
    if (std::ranges::is_sorted(order))
        return Tensor::inMemory(type, shape, filling);
    return permute(Tensor::inMemory(type, lengthsOf(shape, order), filling), inverted(order));
}

Tensor draw(RandomStream& stream, Scalar type, const Shape& shape, bool normal) {
    if (classOf(type) != TypeClass::Float)
        fail("random numbers of this kind need a floating-point type, not {}", nameOf(type));
    const Tensor flat = zeros(type, {elementCount(shape)});
    dispatch(kernel::Random{stream.seed, stream.drawn, normal}, {}, {flat});
    stream.drawn += flat.count();
    return reshape(flat, shape);
}

} // namespace

AxisOrder columnMajorOrder(int rank) {
    AxisOrder order = allAxes(rank);
    std::ranges::reverse(order);
    return order;
}

Tensor zeros(Scalar type, const Shape& shape, const AxisOrder& order) {
    return allocated(type, shape, order, Filling::Zeros);
}

Tensor blank(Scalar type, const Shape& shape, const AxisOrder& order) {
    return allocated(type, shape, order, Filling::Blank);
}

Tensor full(Scalar type, const Shape& shape, const Number& value, const AxisOrder& order) {
    Tensor filled = blank(type, shape, order);
    copyInto(filled, scalar(value));
    return filled;
}

Scalar typeOfNumber(const Number& value) {
    return std::holds_alternative<bool>(value)           ? Scalar::Bool
           : std::holds_alternative<std::int64_t>(value) ? Scalar::Int64
           : std::holds_alternative<double>(value)       ? Scalar::Float64
                                                         : Scalar::Complex128;
}

Tensor scalar(const Number& value) {
    return std::visit(
        [&](auto exact) { return fromHost(typeOfNumber(value), {}, std::as_bytes(std::span(&exact, 1))); }, value);
}

Tensor scalar(const Number& value, Scalar type) {
    Tensor typed = blank(type, {});
    copyOnHost(typed, scalar(value));
    return typed;
}

Tensor fromHost(Scalar type, const Shape& shape, ByteView values) {
    if (std::ssize(values) != elementCount(shape) * sizeOf(type))
        throw std::logic_error("the values do not fill the shape");
    Buffer buffer(std::ssize(values), Filling::Blank);
    buffer.write({0, buffer.size()}, [&](Bytes bytes) { std::ranges::copy(values, bytes.begin()); });
    return {type, Layout::rowMajor(shape, sizeOf(type)), std::make_shared<Storage>(std::move(buffer))};
}

void copyOnHost(const Tensor& output, const Tensor& input) {
    const ScopedValue onHost(Dispatcher::current().choice, {BackendChoice::Kind::Cpu});
    copyInto(output, input);
}

Tensor indexTensor(const Integers& values) {
    return fromHost(Scalar::Int64, {std::ssize(values)}, std::as_bytes(std::span(values)));
}

Tensor sequence(Scalar type, std::int64_t count, std::int64_t start, std::int64_t step) {
    Tensor values = zeros(type, {count});
    dispatch(kernel::Sequence{kernel::Sequence::Steps<std::int64_t>{start, step}}, {}, {values});
    return values;
}

Tensor realSequence(Scalar type, std::int64_t count, double start, double step) {
    Tensor values = zeros(type, {count});
    dispatch(kernel::Sequence{kernel::Sequence::Steps<double>{start, step}}, {}, {values});
    return values;
}

Tensor range(Scalar type, const Number& start, const Number& stop, const Number& step) {
    if (realOf(step) == 0)
        fail("the step of a range cannot be zero");
    const auto* from = std::get_if<std::int64_t>(&start);
    const auto* to = std::get_if<std::int64_t>(&stop);
    const auto* by = std::get_if<std::int64_t>(&step);
    if (from && to && by) {
        const std::int64_t distance = (checkedMagnitude(*to) - checkedMagnitude(*from)) * (*by < 0 ? -1 : 1);
        return sequence(type, distance > 0 ? divideRoundingUp(distance, std::abs(checkedMagnitude(*by))) : 0, *from,
                        *by);
    }
    const double count = std::ceil((realOf(stop) - realOf(start)) / realOf(step));
    if (!(count < static_cast<double>(largestSize)))
        fail("a range from {} to {} in steps of {} has no real length", realOf(start), realOf(stop), realOf(step));
    return realSequence(type, static_cast<std::int64_t>(std::max(count, 0.0)), realOf(start), realOf(step));
}

Tensor evenlySpaced(Scalar type, double start, double stop, std::int64_t count, bool withStop) {
    if (count < 0)
        fail("the number of points cannot be {}", count);
    const auto gaps = static_cast<double>(std::max<std::int64_t>(withStop ? count - 1 : count, 1));
    Tensor points = realSequence(type, count, start, (stop - start) / gaps);
    if (withStop && count > 1)
        copyInto(select(points, 0, -1), scalar(stop));
    return points;
}

Tensor eye(Scalar type, std::int64_t rows, std::int64_t columns, std::int64_t offset) {
    Tensor matrix = zeros(type, {rows, columns});
    copyInto(diagonal(matrix, offset, 0, 1), scalar(true));
    return matrix;
}

Tensor RandomStream::uniform(Scalar type, const Shape& shape) {
    return draw(*this, type, shape, false);
}

Tensor RandomStream::normal(Scalar type, const Shape& shape) {
    return draw(*this, type, shape, true);
}

Tensor RandomStream::integers(Scalar type, const Shape& shape, std::int64_t low, std::int64_t high) {
    if (low >= high)
        fail("there is no integer from {} up to {}", low, high);
    const Tensor spread = uniform(Scalar::Float64, shape);
    mapInto(spread, Function::Multiply, Scalar::Float64,
            {spread, scalar(static_cast<double>(high) - static_cast<double>(low))});
    return cast(map(Function::Add, Scalar::Int64, {spread, scalar(low)}), type);
}

} // namespace loupe::ops
