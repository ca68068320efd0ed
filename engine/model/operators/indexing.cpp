#include "engine/ops/indexing.h"
#include "engine/model/operation.h"
#include "engine/ops/dispatcher.h"

namespace loupe::model {
namespace {

Tensor sliced(const Operation& op) {
    const Integers starts = op.required("starts", 1);
    const Integers ends = op.required("ends", 2);
    const Integers steps = op.integers("steps", 4).value_or(Integers(starts.size(), 1));
    const auto given = op.integers("axes", 3);
    const ops::Axes axes = given ? ops::axesOf(*given, op[0].rank())
                                 : ops::allAxes(static_cast<int>(std::min<std::size_t>(starts.size(), op[0].rank())));
    if (ends.size() != starts.size() || steps.size() != starts.size() || axes.size() != starts.size())
        fail("it has {} starts, {} ends and {} steps for {} axes", starts.size(), ends.size(), steps.size(),
             axes.size());
    Tensor part = op[0];
    for (std::size_t number = 0; number < axes.size(); ++number) {
        // Unlike in Python, a backward slice that starts before the first element has that element.
        const std::int64_t start = std::max(starts[number], -part.shape()[axes[number]]);
        part = ops::slice(part, axes[number], {start, ends[number], steps[number]});
    }
    return part;
}

/// The last axis of `indices` runs through the axes of `data` that follow its first `batch`.
ops::Picks picksOf(const Tensor& data, const Tensor& indices, std::int64_t batch) {
    const int last = ops::axisOf(-1, indices.rank());
    const std::int64_t depth = indices.shape().back();
    if (batch < 0 || batch > last || depth < 1 || batch + depth > data.rank() ||
        !std::equal(data.shape().begin(), data.shape().begin() + batch, indices.shape().begin()))
        fail("indices of shape {} do not fit data of shape {}", ops::tupleText(indices.shape()),
             ops::tupleText(data.shape()));
    Tensors all;
    for (std::int64_t axis = 0; axis < batch; ++axis) {
        Shape shape(last, 1);
        shape[axis] = data.shape()[axis];
        all.push_back(ops::reshape(ops::sequence(Scalar::Int64, shape[axis]), shape));
    }
    for (std::int64_t axis = 0; axis < depth; ++axis)
        all.push_back(ops::select(indices, last, axis));
    return ops::Picks::at(data, ops::allAxes(static_cast<int>(all.size())), all, 0);
}

Tensor scattered(const Operation& op) {
    const bool adds = op.choice("reduction", {"none", "add"}) == "add";
    const Tensor result = ops::copy(op[0], adds ? kernel::computeType(op.type()) : op.type());
    (op.op() == "ScatterND" ? picksOf(result, op[1], 0) : ops::Picks::along(result, op.axis(0), op[1]))
        .scatter(op[2], adds);
    return ops::cast(result, op.type());
}

} // namespace

void addIndexing(Operators& table) {
    table.add("Slice", sliced);
    table.add("Gather", [](const Operation& op) { return ops::Picks::slices(op[0], op.axis(0), op[1]).gather(); });
    table.add("GatherElements",
              [](const Operation& op) { return ops::Picks::along(op[0], op.axis(0), op[1]).gather(); });
    table.add("GatherND",
              [](const Operation& op) { return picksOf(op[0], op[1], op.integer("batch_dims", 0)).gather(); });
    table.add("ScatterND ScatterElements", scattered);
    table.add("NonZero", [](const Operation& op) { return ops::nonzero(op[0]); });
}

} // namespace loupe::model
