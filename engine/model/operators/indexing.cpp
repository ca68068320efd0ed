#include "engine/ops/indexing.h"
#include "engine/model/operation.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/host.h"

#include <cmath>

namespace loupe::model {
namespace {

Tensor sliced(const Operation& op) {
    const Integers starts = op.required("starts", 1);
    const Integers ends = op.required("ends", 2);
    const Integers steps = op.integers("steps", 4).value_or(Integers(starts.size(), 1));
    const auto given = op.integers("axes", 3);
    const Axes axes = given ? ops::axesOf(*given, op[0].rank())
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

/// Updates for one place are combined one after another, so those that are each the n-th for their place go together.
void combineInto(const Tensor& flat, const Tensor& places, const Tensor& updates, ops::Function function) {
    const Tensor allPlaces = ops::reshape(places, {-1});
    const Tensor allUpdates = ops::reshape(ops::broadcastTo(updates, places.shape()), {-1});
    std::unordered_map<std::int64_t, std::size_t> seen;
    std::vector<Integers> turns;
    for (std::int64_t update = 0; const std::int64_t place : ops::integers(allPlaces)) {
        const std::size_t turn = seen[place]++;
        turns.resize(std::max(turns.size(), turn + 1));
        turns[turn].push_back(update++);
    }
    for (const Integers& turn : turns) {
        const auto due = [&](const Tensor& all) { return ops::Picks::slices(all, 0, ops::indexTensor(turn)).gather(); };
        const ops::Picks picks = ops::Picks::slices(flat, 0, due(allPlaces));
        picks.scatter(ops::Term(picks.gather()).apply(function, due(allUpdates)));
    }
}

Tensor scattered(const Operation& op) {
    using enum ops::Function;
    const std::string_view reduction = op.choice("reduction", {"none", "add", "mul", "max", "min", "mean"});
    const auto picksIn = [&](const Tensor& data) {
        return op.op() == "ScatterND" ? picksOf(data, op[1], 0) : ops::Picks::along(data, op.axis(0), op[1]);
    };
    const Tensor result = ops::copy(op[0], reduction != "none" ? kernel::computeType(op.type()) : op.type());
    if (reduction == "mean") { // The value that was there counts as one.
        const Tensor counts = ops::copy(op.term().with(result) * 0 + 1, result.scalar());
        picksIn(result).scatter(op[2], true);
        picksIn(counts).scatter(ops::scalar(1), true);
        return ops::cast(op.term().with(result).apply(isInexact(op.type()) ? Divide : FloorDivide, counts), op.type());
    }
    if (reduction == "none" || reduction == "add")
        picksIn(result).scatter(op[2], reduction == "add");
    else
        combineInto(ops::reshape(result, {-1}),
                    picksIn(ops::reshape(ops::sequence(Scalar::Int64, result.count()), result.shape())).gather(), op[2],
                    reduction == "mul"   ? Multiply
                    : reduction == "max" ? Maximum
                                         : Minimum);
    return ops::cast(result, op.type());
}

Tensor compressed(const Operation& op) {
    const bool isFlat = !op.attribute<std::int64_t>("axis");
    return ops::Picks::slices(isFlat ? ops::reshape(op[0], {-1}) : op[0], isFlat ? 0 : op.axis(0),
                              ops::select(ops::nonzero(op.ofRank(1, 1)), 0, 0))
        .gather();
}

/// A number for each of the batch, shaped to be broadcast along that axis of the first input.
Tensor perSample(const Operation& op, std::size_t input, int axis) {
    Shape shape(op[0].rank(), 1);
    shape.at(axis) = op[0].shape().at(axis);
    return ops::reshape(op[input], shape);
}

Tensor reversedSequences(const Operation& op) {
    const int time = ops::axisOf(op.integer("time_axis", 0), op[0].rank());
    const ops::Term step = positionsAlong(time, op[0].rank(), op[0].shape()[time]);
    const ops::Term length = step.with(perSample(op, 1, ops::axisOf(op.integer("batch_axis", 1), op[0].rank())));
    return ops::Picks::along(op[0], time,
                             ops::broadcastTo((step < length).choose(length - step - 1, step), op[0].shape()))
        .gather();
}

Tensor updatedCache(const Operation& op) {
    const int axis = op.axis(-2);
    ops::Term place = positionsAlong(axis, op[0].rank(), op.ofRank(1, op[0].rank()).shape()[axis]);
    place = op.has(2) ? place + perSample(op, 2, 0) : place;
    if (op.choice("mode", {"linear", "circular"}) == "circular")
        place = place.apply(ops::Function::Modulo, ops::scalar(op[0].shape()[axis]));
    Tensor cache = ops::copy(op[0]);
    ops::Picks::along(cache, axis, ops::broadcastTo(place, op[1].shape())).scatter(op[1]);
    return cache;
}

Tensors distinct(const Operation& op) {
    const bool isFlat = !op.attribute<std::int64_t>("axis");
    const Tensor data = isFlat ? ops::reshape(op[0], {-1}) : op[0];
    const int axis = isFlat ? 0 : op.axis(0);
    const std::vector<double> numbers = realsOf(ops::moveAxes(data, {axis}, {0}));
    const std::int64_t length = data.shape()[axis];
    const auto sliceAt = [&](std::int64_t at) {
        return std::span(numbers).subspan(at * data.count() / length, data.count() / length);
    };
    const auto isBefore = [&](std::int64_t a, std::int64_t b) {
        return std::ranges::lexicographical_compare(
            sliceAt(a), sliceAt(b), [](double x, double y) { return x < y || (std::isnan(y) && !std::isnan(x)); });
    };
    std::map<std::int64_t, Integers, decltype(isBefore)> places(isBefore);
    for (std::int64_t at = 0; at < length; ++at)
        places[at].push_back(at);
    Integers firsts;
    std::ranges::transform(places, std::back_inserter(firsts), [](const auto& each) { return each.first; });
    if (op.integer("sorted", 1) == 0)
        std::ranges::sort(firsts);
    Integers inverse(length);
    Integers counts;
    for (const std::int64_t first : firsts) {
        for (const std::int64_t at : places[first])
            inverse[at] = std::ssize(counts);
        counts.push_back(std::ssize(places[first]));
    }
    return {ops::Picks::slices(data, axis, ops::indexTensor(firsts)).gather(), ops::indexTensor(firsts),
            ops::indexTensor(inverse), ops::indexTensor(counts)};
}

} // namespace

void addIndexing(Operators& table) {
    table.add("Slice", sliced);
    table.add("Gather", [](const Operation& op) { return ops::Picks::slices(op[0], op.axis(0), op[1]).gather(); });
    table.add("GatherElements",
              [](const Operation& op) { return ops::Picks::along(op[0], op.axis(0), op[1]).gather(); });
    table.add("GatherND",
              [](const Operation& op) { return picksOf(op[0], op[1], op.integer("batch_dims", 0)).gather(); });
    table.add("Scatter ScatterND ScatterElements", scattered);
    table.add("ReverseSequence", reversedSequences);
    table.add("TensorScatter", updatedCache);
    table.addNeedingValues("NonZero", [](const Operation& op) { return ops::nonzero(op[0]); });
    table.addNeedingValues("Compress", compressed);
    table.addNeedingValues("Unique", distinct);
}

} // namespace loupe::model
