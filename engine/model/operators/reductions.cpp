#include "engine/ops/reductions.h"
#include "engine/model/operation.h"
#include "engine/ops/host.h"
#include "engine/ops/indexing.h"
#include "engine/ops/lines.h"

#include <cmath>

namespace loupe::model {
namespace {

using ops::Reduction;

ops::Over overOf(const Operation& op) {
    const Integers axes = op.integers("axes", 1).value_or(Integers());
    const bool ofAll = axes.empty() && op.integer("noop_with_empty_axes", 0) == 0;
    return {ofAll ? std::nullopt : std::optional(ops::axesOf(axes, op[0].rank())), op.integer("keepdims", 1) != 0};
}

Tensor located(const Operation& op) {
    const int axis = op.axis(0);
    const bool last = op.integer("select_last_index", 0) != 0;
    const ops::Term positions(ops::reduce(op.op() == "ArgMax" ? Reduction::ArgMax : Reduction::ArgMin,
                                          last ? ops::flip(op[0], {axis}) : op[0],
                                          {Axes{axis}, op.integer("keepdims", 1) != 0}, op.type()));
    return last ? positions.with(ops::scalar(op[0].shape()[axis] - 1)) - positions : positions;
}

/// Each round combines an element with the one twice as far back as before.
Tensor running(const Tensor& tensor, int axis, const std::function<Tensor(const ops::Term&, const Tensor&)>& combine) {
    Tensor result = ops::copy(tensor, kernel::computeType(tensor.scalar()));
    for (std::int64_t back = 1; back < tensor.shape()[axis]; back *= 2) {
        const Tensor later = ops::slice(result, axis, {.start = back});
        ops::copyInto(later, combine(ops::Term(later), ops::slice(result, axis, {.stop = -back})));
    }
    return ops::cast(result, tensor.scalar());
}

Tensor cumulative(const Operation& op) {
    const bool adds = op.op() == "CumSum";
    const int axis = ops::axisOf(op.wholeAt(1), op[0].rank());
    const Axes turned = op.integer("reverse", 0) != 0 ? Axes{axis} : Axes();
    const Tensor sums = adds ? ops::cumulativeSum(ops::flip(op[0], turned), axis, op.type())
                             : running(ops::flip(op[0], turned), axis,
                                       [](const ops::Term& a, const Tensor& b) -> Tensor { return a * b; });
    if (op.integer("exclusive", 0) == 0)
        return ops::flip(sums, turned);
    const Tensor shifted = ops::full(op.type(), sums.shape(), !adds);
    ops::copyInto(ops::slice(shifted, axis, {.start = 1}), ops::slice(sums, axis, {.stop = -1}));
    return ops::flip(shifted, turned);
}

/// What is taken from the exponents, so that none overflows.
ops::Term shiftBy(const ops::Term& peak) {
    return peak.apply(ops::Function::IsFinite).choose(peak, 0);
}

Tensor logarithmOfSumOfTwo(const ops::Term& a, const Tensor& b) {
    using enum ops::Function;
    const ops::Term shift = shiftBy(a.apply(Maximum, b));
    return ((a - shift).apply(Exp) + (a.with(b) - shift).apply(Exp)).apply(Log) + shift;
}

/// Of nothing, it is the value that any other would replace.
Tensor extreme(Reduction reduction, const Tensor& tensor, const ops::Over& over) {
    if (over.countIn(tensor) > 0)
        return ops::reduce(reduction, tensor, over, tensor.scalar());
    Tensor result = ops::reduce(Reduction::Sum, tensor, over, tensor.scalar());
    const bool isMost = reduction == Reduction::Max;
    if (isInexact(tensor.scalar()) || tensor.scalar() == Scalar::Bool)
        ops::copyInto(result, tensor.scalar() == Scalar::Bool ? ops::scalar(!isMost)
                                                              : ops::scalar(isMost ? -HUGE_VAL : HUGE_VAL));
    else
        fail("there is no extreme of no integers");
    return result;
}

Tensor logarithmOfSum(const Operation& op) {
    using enum ops::Function;
    const ops::Over over{overOf(op).axes, true};
    const ops::Term x(op[0], Scalar::Float64);
    const auto summed = [&](const ops::Term& terms) {
        return x.with(ops::reduce(Reduction::Sum, terms, over, Scalar::Float64)).apply(Log);
    };
    const auto ofExponentials = [&] {
        const ops::Term shift = shiftBy(x.with(extreme(Reduction::Max, ops::cast(x, Scalar::Float64), over)));
        return summed((x - shift).apply(Exp)) + shift;
    };
    return ops::cast(overOf(op).finished(op.op() == "ReduceLogSum" ? summed(x) : ofExponentials()), op.type());
}

Tensor hardmax(const Tensor& lines, int axis) {
    const Tensor best = ops::reduce(Reduction::ArgMax, lines, {Axes{axis}, true}, lines.scalar());
    return ops::cast(positionsAlong(axis, lines.rank(), lines.shape()[axis]).equals(best), lines.scalar());
}

/// Before opset 13, all the axes from `axis` on count as one.
Tensor softmax(const Operation& op) {
    const int axis = op.axis(op.opset() < 13 ? 1 : -1);
    const auto along = [&](const Tensor& lines) {
        return op.op() == "Hardmax" ? hardmax(lines, axis) : ops::softmax(lines, axis, op.op() == "LogSoftmax");
    };
    if (op.opset() >= 13)
        return along(op[0]);
    const Shape& shape = op[0].shape();
    Shape lines(shape.begin(), shape.begin() + axis);
    lines.push_back(elementCount({shape.begin() + axis, shape.end()}));
    return ops::reshape(along(ops::reshape(op[0], lines)), shape);
}

Tensors topK(const Operation& op) {
    const int axis = op.axis(-1);
    const std::int64_t count = op.has(1) ? ops::integers(ops::reshape(op[1], {1})).front() : op.integer("k");
    const Tensor positions =
        ops::copy(ops::narrow(ops::argsort(op[0], axis, op.integer("largest", 1) != 0), axis, 0, count));
    return {ops::Picks::along(op[0], axis, positions).gather(), positions};
}

} // namespace

void addReductions(Operators& table) {
    const auto add = [&](std::string_view name, Reduction reduction) {
        table.add(name, [=](const Operation& op) { return ops::reduce(reduction, op[0], overOf(op), op.type()); });
    };
    add("ReduceSum", Reduction::Sum);
    add("ReduceProd", Reduction::Product);
    table.add("ReduceMin ReduceMax", [](const Operation& op) {
        return extreme(op.op() == "ReduceMax" ? Reduction::Max : Reduction::Min, op[0], overOf(op));
    });
    table.add("ReduceSumSquare", [](const Operation& op) {
        return ops::reduce(Reduction::Sum, op.term() * op[0], overOf(op), op.type());
    });
    table.add("ReduceLogSum ReduceLogSumExp", logarithmOfSum);
    table.add("LogCumSumExp", [](const Operation& op) { return running(op[0], op.axis(0), logarithmOfSumOfTwo); });
    table.add("GlobalLpPool", [](const Operation& op) {
        return ops::vectorNorm(op[0], {ops::otherAxes({0, 1}, op[0].rank()), true},
                               static_cast<double>(op.count("p", 2)), op.type());
    });
    table.add("ReduceMean", [](const Operation& op) { return ops::mean(op[0], overOf(op), op.type()); });
    table.add("ReduceL1 ReduceL2", [](const Operation& op) {
        return ops::vectorNorm(op[0], overOf(op), op.op() == "ReduceL1" ? 1 : 2, op.type());
    });
    table.add("ArgMax ArgMin", located);
    table.add("Softmax LogSoftmax Hardmax", softmax);
    table.add("CumSum CumProd", cumulative);
    table.add("TopK", topK);
    table.add("GlobalAveragePool GlobalMaxPool", [](const Operation& op) {
        const ops::Over pixels{ops::otherAxes({0, 1}, op[0].rank()), true};
        return op.op() == "GlobalMaxPool" ? ops::reduce(Reduction::Max, op[0], pixels, op.type())
                                          : ops::mean(op[0], pixels, op.type());
    });
}

} // namespace loupe::model
