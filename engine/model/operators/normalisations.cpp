#include "engine/model/operation.h"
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
    Moments(const Term& x, const ops::Axes& axes, Scalar type)
        : mean(x.with(ops::mean(x, {axes, true}, type))), variance(x.with(ops::variance(x, {axes, true}, 0, type))) {}

    Term mean;
    Term variance;
};

Term inverseDeviation(const Operation& op, const Term& variance) {
    return variance.with(1) / (variance + op.real("epsilon", 1e-5)).apply(Sqrt);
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

} // namespace

void addNormalisations(Operators& table) {
    table.add("BatchNormalization", batchNormalisation);
    table.add("LayerNormalization", layerNormalisation);
    table.add("InstanceNormalization", instanceNormalisation);
}

} // namespace loupe::model
