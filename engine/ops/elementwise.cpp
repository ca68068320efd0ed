#include "engine/ops/elementwise.h"

#include "engine/cpu/backend.h"
#include "engine/cpu/kernels.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/host.h"
#include "engine/tensor/lineage.h"
#include "engine/tensor/sharing/overlap.h"

#include <cmath>

namespace loupe::ops {
namespace {

bool isSameView(const Tensor& a, const Tensor& b) {
    return a.storage() == b.storage() && a.type().size() == b.type().size() && a.layout() == b.layout();
}

/// Squares and square roots are most of the powers that people take, and are many times faster by themselves.
void simplifyPower(Function& function, Scalar type, std::vector<Tensor>& inputs) {
    if (inputs[1].rank() != 0 || classOf(inputs[1].scalar()) == TypeClass::Complex)
        return;
    const double exponent = toDouble(item(inputs[1]));
    if (exponent == 2) {
        function = Function::Multiply;
        inputs[1] = inputs[0];
    } else if (exponent == 0.5 && isInexact(type) && !Dispatcher::current().watcher) { // Its gradient saves its result.
        function = Function::Sqrt;
        inputs.pop_back();
    }
}

} // namespace

Shape broadcastShapes(const std::vector<Tensor>& tensors) {
    Shape shape;
    for (const Tensor& tensor : tensors)
        if (tensor.rank() > 0)
            shape = shape.empty() ? tensor.shape() : broadcastShapes(shape, tensor.shape());
    return shape;
}

void mapInto(const Tensor& output, Function function, Scalar type, std::vector<Tensor> inputs) {
    const bool widened = function != Function::Copy && kernel::computeType(type) != type;
    if (function != Function::Copy && !kernel::isDefined(function, type))
        fail("{} is not defined for {}", kernel::nameOf(function), nameOf(type));
    if (const Shape shape = broadcastShapes(inputs);
        shape != output.shape() && broadcastShapes(shape, output.shape()) != output.shape())
        fail("values of shape {} do not fit in a tensor of shape {}", tupleText(shape), tupleText(output.shape()));
    // A narrow type is worked on in a wider one, so its own rounding and wrapping take a step of their own.
    if (widened && output.scalar() != kernel::resultType(function, type))
        return copyInto(output, map(function, type, std::move(inputs)));
    if (function == Function::Power)
        simplifyPower(function, type, inputs);
    for (Tensor& input : inputs) {
        const bool isCondition = function == Function::Where && &input == inputs.data();
        if (widened && !isCondition)
            input = cast(input, type);
        if (input.storage() == output.storage() &&
            (!isSameView(input, output) || selfOverlap(output.layout(), output.type().size()) != Overlap::No))
            input = apartFrom(output, input);
        if (input.shape() != output.shape())
            input = broadcastTo(input, output.shape());
    }
    Dispatcher::current().run(kernel::Map{function, type}, inputs, {&output, 1});
}

Tensor map(Function function, Scalar type, std::vector<Tensor> inputs, const AxisOrder& order) {
    Tensor output = blank(kernel::resultType(function, type), broadcastShapes(inputs), order);
    const auto isBroadcast = [&](const Tensor& input) { return input.rank() > 0 && input.count() < output.count(); };
    if (std::ranges::any_of(inputs, isBroadcast)) {
        std::vector<Lineage::Input> sources;
        sources.reserve(inputs.size());
        std::ranges::transform(inputs, std::back_inserter(sources),
                               [&](const Tensor& input) { return broadcastInput(input, output.rank()); });
        withLineage(output, std::move(sources));
    }
    mapInto(output, function, type, std::move(inputs));
    return output;
}

void copyInto(const Tensor& output, const Tensor& input) {
    if (!isSameView(output, input) || output.type() != input.type() || !input.isPlain() ||
        Dispatcher::current().watcher)
        mapInto(output, Function::Copy, output.scalar(), {input});
}

Tensor copy(const Tensor& tensor, Scalar type, const AxisOrder& order) {
    return map(Function::Copy, type, {tensor}, order);
}

Tensor copy(const Tensor& tensor) {
    return copy(tensor, tensor.scalar());
}

Tensor cast(const Tensor& tensor, Scalar type) {
    return tensor.scalar() == type ? tensor : copy(tensor, type);
}

Tensor contiguous(const Tensor& tensor, Scalar type) {
    return tensor.scalar() == type && tensor.isRowMajor() ? tensor : copy(tensor, type);
}

Tensor reshape(const Tensor& tensor, const Shape& shape) {
    if (auto view = reshapeView(tensor, shape))
        return std::move(*view);
    return reshape(copy(tensor), shape);
}

Tensor inOrder(const Tensor& tensor, const AxisOrder& order) {
    if ((order.empty() ? tensor : permute(tensor, order)).isRowMajor())
        return tensor;
    const Tensor ordered = copy(tensor, tensor.scalar(), order);
    const Lineage* lineage = tensor.storage()->lineage().get();
    return lineage && lineage->result.layout == tensor.layout() ? withLineage(ordered, lineage->inputs) : ordered;
}

Tensor apartFrom(const Tensor& output, const Tensor& input) {
    return overlap(output, input) == Overlap::No ? input : copy(input);
}

Tensor round(const Tensor& tensor, std::int64_t decimals, const AxisOrder& order) {
    const bool inexact = isInexact(tensor.scalar());
    if (decimals == 0 || (decimals > 0 && !inexact))
        return map(Function::Round, tensor.scalar(), {tensor}, order);
    const Scalar type = inexact ? tensor.scalar() : Scalar::Float64;
    const Tensor scale = scalar(std::pow(10.0, std::abs(static_cast<double>(decimals))));
    const Tensor scaled = map(decimals > 0 ? Function::Multiply : Function::Divide, type, {tensor, scale}, order);
    mapInto(scaled, Function::Round, type, {scaled});
    mapInto(scaled, decimals > 0 ? Function::Divide : Function::Multiply, type, {scaled, scale});
    return cast(scaled, tensor.scalar());
}

Tensor complex(Scalar type, const Tensor& real, const Tensor& imaginary) {
    Tensor both = zeros(type, broadcastShapes(real.shape(), imaginary.shape()));
    copyInto(realPart(both), real);
    copyInto(imaginaryPart(both), imaginary);
    return both;
}

Tensor mapOnHost(std::string_view name, const std::function<double(double)>& function, const Tensor& tensor) {
    const auto evaluate = [&](const cpu::Call& call) {
        constexpr std::int64_t perTask = 1 << 14;
        const std::int64_t count = call.outputs[0].layout.count();
        call.forEachTask((count + perTask - 1) / perTask, [&](std::int64_t task) {
            const double* first = call.inputs[0].data<double>() + task * perTask;
            std::transform(first, first + std::min(perTask, count - task * perTask),
                           call.outputs[0].data<double>() + task * perTask, std::cref(function));
        });
    };
    Tensor result = blank(Scalar::Float64, tensor.shape());
    dispatch(kernel::Supplied{name, cpu::onHost(evaluate)}, {copy(tensor, Scalar::Float64)}, {result});
    return result;
}

Tensor isInfinite(const Tensor& tensor, const AxisOrder& order) {
    const Tensor nan = map(Function::IsNan, tensor.scalar(), {tensor});
    return map(Function::Equal, Scalar::Bool, {nan, map(Function::IsFinite, tensor.scalar(), {tensor})}, order);
}

Tensor isClose(Scalar type, const Tensor& a, const Tensor& b, double relative, double absolute, bool nanEqualsNan) {
    using enum Function;
    const Scalar real = realTypeOf(type);
    const Tensor gap = map(Abs, type, {map(Subtract, type, {a, b})});
    const Tensor allowed =
        map(Add, real, {map(Multiply, real, {map(Abs, type, {b}), scalar(relative)}), scalar(absolute)});
    Tensor close = map(And, Scalar::Bool, {map(LessEqual, real, {gap, allowed}), map(IsFinite, real, {gap})});
    mapInto(close, Or, Scalar::Bool, {close, map(Equal, type, {a, b})});
    if (nanEqualsNan)
        mapInto(close, Or, Scalar::Bool,
                {close, map(And, Scalar::Bool, {map(IsNan, type, {a}), map(IsNan, type, {b})})});
    return close;
}

} // namespace loupe::ops
