#include "engine/model/operation.h"
#include "engine/ops/arrange.h"
#include "engine/ops/indexing.h"
#include "engine/ops/reductions.h"

namespace loupe::model {
namespace {

using enum ops::Function;
using ops::Term;

/// An input with a value for each channel, shaped to be broadcast over the images.
Term perChannel(const Operation& op, std::size_t input) {
    Shape shape(std::max(op[0].rank(), 2) - 1, 1);
    shape.front() = op[0].rank() < 2 ? 1 : op[0].shape()[1];
    if (op[input].shape() != Shape{shape.front()})
        fail("its input {} has the shape {}, for {} channels", input, ops::tupleText(op[input].shape()), shape.front());
    return op.term().with(ops::reshape(op[input], shape));
}

struct Moments {
    Moments(const Term& x, const Axes& axes, Scalar type)
        : mean(x.with(ops::mean(x, {axes, true}, type))), variance(x.with(ops::variance(x, {axes, true}, 0, type))) {}

    Term mean;
    Term variance;
};

Term inverseDeviation(const Operation& op, const Term& variance) {
    return variance.with(1) /
           (variance + op.real("epsilon", op.node().domain == "com.microsoft" ? 1e-12 : 1e-5)).apply(Sqrt);
}

/// (x − mean) · factors + shift, in one piece of memory.
Tensor normalised(const Operation& op, const Term& mean, const Tensors& factors, const std::optional<Tensor>& shift) {
    const Tensor result = op.term() - mean;
    for (const Tensor& factor : factors)
        ops::mapInto(result, Multiply, result.scalar(), {result, factor});
    if (shift)
        ops::mapInto(result, Add, result.scalar(), {result, *shift});
    return ops::cast(result, op.type());
}

Tensors batchNormalisation(const Operation& op) {
    const auto with = [&](const Term& mean, const Term& variance) {
        return normalised(op, mean, {inverseDeviation(op, variance) * perChannel(op, 1)}, perChannel(op, 2));
    };
    const bool trains = op.opset() < 14 ? op.wants(1) : op.integer("training_mode", 0) != 0;
    if (!trains)
        return {with(perChannel(op, 3), perChannel(op, 4))};
    const Moments batch(op.term(), ops::otherAxes({1}, op[0].rank()), kernel::computeType(op.type()));
    const auto flat = [&](const Tensor& tensor) { return ops::cast(ops::reshape(tensor, {-1}), op[3].scalar()); };
    const auto running = [&](std::size_t input, const Term& now) {
        const double momentum = op.real("momentum", 0.9);
        return flat(now * (1 - momentum) + perChannel(op, input) * momentum);
    };
    return {with(batch.mean, batch.variance), running(3, batch.mean), running(4, batch.variance), flat(batch.mean),
            flat(batch.variance)};
}

Tensors layerNormalisation(const Operation& op) {
    const Moments moments(op.term(), ops::otherAxes(ops::allAxes(op.axis(-1)), op[0].rank()),
                          kernel::computeType(op.type()));
    const Term inverse = inverseDeviation(op, moments.variance);
    const Scalar stashed = typeNumbered(op.integer("stash_type", 1));
    return {normalised(op, moments.mean, {inverse, op[1]}, op.has(2) ? std::optional(op[2]) : std::nullopt),
            ops::cast(moments.mean, stashed), ops::cast(inverse, stashed)};
}

Tensor instanceNormalisation(const Operation& op) {
    const Moments moments(op.term(), ops::otherAxes({0, 1}, op[0].rank()), kernel::computeType(op.type()));
    return normalised(op, moments.mean, {inverseDeviation(op, moments.variance) * perChannel(op, 1)},
                      perChannel(op, 2));
}

Tensor groupNormalisation(const Operation& op) {
    if (op[0].rank() < 2)
        fail("it needs an axis of channels");
    const Term groups = op.term().with(ops::reshape(op[0], {op[0].shape()[0], op.count("num_groups"), -1}));
    const Moments moments(groups, {2}, kernel::computeType(op.type()));
    const Term standard = groups.with(op.show(
        "normalised", ops::reshape((groups - moments.mean) * inverseDeviation(op, moments.variance), op[0].shape())));
    // Opset 18 has a scale and a bias for each group, and 21 for each channel.
    const auto widened = [&](std::size_t input) {
        const std::int64_t times = op[0].shape()[1] / std::max<std::int64_t>(op.ofRank(input, 1).count(), 1);
        return perChannel(op.on({op[0], ops::repeat(op[input], 0, {times})}), 1);
    };
    return ops::cast(standard * widened(1) + widened(2), op.type());
}

/// The scaled result, and the inverse of the root mean square.
Tensors byRootMeanSquare(const Operation& op, const Term& x, const Tensor& scale) {
    const ops::Over over{ops::otherAxes(ops::allAxes(op.axis(-1)), op[0].rank()), true};
    const Term inverse =
        inverseDeviation(op, x.with(op.show("mean square", ops::mean(x * x, over, kernel::computeType(op.type())))));
    return {ops::cast(x.with(ops::cast(x * inverse, op.type())) * scale, scale.scalar()), inverse};
}

/// ONNX Runtime's fusion of a residual sum with the normalisation after it.
Tensors afterSkip(const Operation& op) {
    const bool isSimplified = op.op() != "SkipLayerNormalization";
    const std::size_t bias = isSimplified ? 3 : 4;
    const Tensor sum = ops::cast(op.has(bias) ? op.term() + op[1] + op[bias] : op.term() + op[1], op.type());
    if (!isSimplified) {
        Tensors results = layerNormalisation(op.on({sum, op[2], op.ifGiven(3)}));
        results.push_back(sum);
        return results;
    }
    const Tensors results = byRootMeanSquare(op, op.term().with(sum), op[2]);
    return {results[0], ops::zeros(Scalar::Float32, results[1].shape()), results[1], sum};
}

Tensors embedded(const Operation& op) {
    const auto rows = [&](std::size_t table, const Tensor& indices) {
        return ops::Picks::slices(op[table], 0, indices).gather();
    };
    Term sum =
        Term(rows(2, op.ofRank(0, 2))) + rows(3, op.has(8) ? op[8] : ops::sequence(Scalar::Int64, op[0].shape()[1]));
    sum = op.has(1) ? sum + rows(4, op[1]) : sum;
    const Tensor lengths = op.has(7) ? ops::reduce(ops::Reduction::Sum, op[7], {Axes{1}}, Scalar::Int32)
                                     : ops::zeros(Scalar::Int32, {op[0].shape()[0]});
    return {layerNormalisation(op.on({sum.tensor(), op[5], op[6]})).front(), lengths, sum};
}

Tensor byNeighbours(const Operation& op) {
    const std::int64_t size = op.count("size");
    std::vector<ops::Margins> margins(op[0].rank());
    margins[ops::axisOf(1, op[0].rank())] = {(size - 1) / 2, size / 2};
    const Tensor windows = ops::slidingWindows(ops::pad(op.term() * op[0], margins, ops::scalar(false)), 1, size, 1);
    const Term mean = op.term().with(ops::mean(windows, {Axes{op[0].rank()}}, kernel::computeType(op.type())));
    return ops::cast(op.term() /
                         (mean * op.real("alpha", 1e-4) + op.real("bias", 1)).apply(Power, op.real("beta", 0.75)),
                     op.type());
}

Tensor standardised(const Operation& op) {
    const Integers axes = op.attribute<Integers>("axes").value_or(Integers{0, 2, 3});
    const Moments moments(op.term(), axes.empty() ? ops::allAxes(op[0].rank()) : ops::axesOf(axes, op[0].rank()),
                          kernel::computeType(op.type()));
    return ops::cast((op.term() - moments.mean) / (moments.variance.apply(Sqrt) + op.real("epsilon", 1e-9)), op.type());
}

Tensor toUnitLength(const Operation& op) {
    const Term norm = op.term().with(ops::vectorNorm(
        op[0], {Axes{op.axis(-1)}, true}, static_cast<double>(op.count("p", 2)), kernel::computeType(op.type())));
    return ops::cast(norm.equals(0).choose(0, op.term() / norm), op.type());
}

} // namespace

void addNormalisations(Operators& table) {
    table.add("BatchNormalization", batchNormalisation);
    table.add("LayerNormalization", layerNormalisation);
    table.add("InstanceNormalization", instanceNormalisation);
    table.add("GroupNormalization", groupNormalisation);
    table.add("RMSNormalization SimplifiedLayerNormalization",
              [](const Operation& op) { return byRootMeanSquare(op, op.term(), op[1]); });
    table.add("com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization", afterSkip);
    table.add("com.microsoft.EmbedLayerNormalization", embedded);
    table.add("LRN", byNeighbours);
    table.add("MeanVarianceNormalization", standardised);
    table.add("LpNormalization", toUnitLength);
}

} // namespace loupe::model
