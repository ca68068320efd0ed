#include "engine/ops/lines.h"

#include "engine/ops/dispatcher.h"
#include "engine/ops/gradients/gradient.h"
#include "engine/ops/indexing.h"
#include "engine/ops/reductions.h"

namespace loupe::ops {

Tensor alongLines(const kernel::Attributes& attributes, const Tensor& tensor, int axis, Scalar type,
                  const AxisOrder& order) {
    Tensor output = blank(type, tensor.shape(), order);
    if (tensor.rank() == 0) {
        dispatch(attributes, {unsqueeze(tensor, 0)}, {unsqueeze(output, 0)});
    } else {
        const int last = tensor.rank() - 1;
        dispatch(attributes, {swapAxes(tensor, axis, last)}, {swapAxes(output, axis, last)});
    }
    return output;
}

Tensor cumulativeSum(const Tensor& tensor, int axis, Scalar type) {
    return cast(alongLines(kernel::CumulativeSum{}, tensor, axis, type == Scalar::Bool ? Scalar::Int64 : type), type);
}

Tensor softmax(const Tensor& tensor, int axis, bool logarithm) {
    if (classOf(tensor.scalar()) != TypeClass::Float)
        fail("softmax needs floating-point numbers, not {}", tensor.type().name());
    return alongLines(kernel::Softmax{logarithm}, tensor, axis, tensor.scalar());
}

Tensor sort(const Tensor& tensor, int axis, bool descending, const AxisOrder& order) {
    if (classOf(tensor.scalar()) == TypeClass::Complex)
        return Picks::along(tensor, axis, argsort(tensor, axis, descending)).gather();
    return alongLines(kernel::Sort{descending, false}, tensor, axis, tensor.scalar(), order);
}

Tensor argsort(const Tensor& tensor, int axis, bool descending) {
    if (classOf(tensor.scalar()) != TypeClass::Complex)
        return alongLines(kernel::Sort{descending, true}, tensor, axis, Scalar::Int64);
    const Tensor byImaginary = argsort(imaginaryPart(tensor), axis, descending);
    const Tensor byReal = argsort(Picks::along(realPart(tensor), axis, byImaginary).gather(), axis, descending);
    return Picks::along(byImaginary, axis, byReal).gather();
}

Pullback pullbackOf(const kernel::CumulativeSum& /*sum*/, Forward& forward) {
    return [last = forward.inputs[0].rank() - 1](const Term& g) {
        return flip(cumulativeSum(flip(g, {last}), last, g.tensor().scalar()), {last});
    };
}

Pullback pullbackOf(const kernel::Softmax& softmax, Forward& forward) {
    return [softmax, result = forward.output()](const Term& g) -> Tensor {
        const auto sumOf = [&](const Tensor& values) {
            return reduce(Reduction::Sum, values, {Axes{values.rank() - 1}, true}, values.scalar());
        };
        const Term y = g.with(*result);
        return softmax.logarithm ? g - y.apply(Function::Exp) * sumOf(g) : y * (g - sumOf(g * y));
    };
}

} // namespace loupe::ops
