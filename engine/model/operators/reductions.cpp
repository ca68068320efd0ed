#include "engine/ops/reductions.h"
#include "engine/model/operation.h"
#include "engine/ops/host.h"
#include "engine/ops/indexing.h"
#include "engine/ops/lines.h"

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
                                          {ops::Axes{axis}, op.integer("keepdims", 1) != 0}, op.type()));
    return last ? positions.with(ops::scalar(op[0].shape()[axis] - 1)) - positions : positions;
}

/// Before opset 13, all the axes from `axis` on count as one.
Tensor softmax(const Operation& op) {
    const bool logarithm = op.op() == "LogSoftmax";
    const int axis = op.axis(op.opset() < 13 ? 1 : -1);
    if (op.opset() >= 13)
        return ops::softmax(op[0], axis, logarithm);
    const Shape& shape = op[0].shape();
    Shape lines(shape.begin(), shape.begin() + axis);
    lines.push_back(elementCount({shape.begin() + axis, shape.end()}));
    return ops::reshape(ops::softmax(ops::reshape(op[0], lines), axis, logarithm), shape);
}

Tensor cumulativeSum(const Operation& op) {
    const int axis = ops::axisOf(ops::integers(ops::reshape(op[1], {1})).front(), op[0].rank());
    const ops::Axes turned = op.integer("reverse", 0) != 0 ? ops::Axes{axis} : ops::Axes();
    const Tensor sums = ops::cumulativeSum(ops::flip(op[0], turned), axis, op.type());
    if (op.integer("exclusive", 0) == 0)
        return ops::flip(sums, turned);
    const Tensor shifted = ops::zeros(op.type(), sums.shape());
    ops::copyInto(ops::slice(shifted, axis, {.start = 1}), ops::slice(sums, axis, {.stop = -1}));
    return ops::flip(shifted, turned);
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
    add("ReduceMin", Reduction::Min);
    add("ReduceMax", Reduction::Max);
    table.add("ReduceMean", [](const Operation& op) { return ops::mean(op[0], overOf(op), op.type()); });
    table.add("ReduceL1 ReduceL2", [](const Operation& op) {
        return ops::vectorNorm(op[0], overOf(op), op.op() == "ReduceL1" ? 1 : 2, op.type());
    });
    table.add("ArgMax ArgMin", located);
    table.add("Softmax LogSoftmax", softmax);
    table.add("CumSum", cumulativeSum);
    table.add("TopK", topK);
    table.add("GlobalAveragePool GlobalMaxPool", [](const Operation& op) {
        const ops::Over pixels{ops::otherAxes({0, 1}, op[0].rank()), true};
        return op.op() == "GlobalMaxPool" ? ops::reduce(Reduction::Max, op[0], pixels, op.type())
                                          : ops::mean(op[0], pixels, op.type());
    });
}

} // namespace loupe::model
