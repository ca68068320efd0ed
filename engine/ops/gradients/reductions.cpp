#include "engine/ops/reductions.h"
#include "engine/ops/gradients/gradient.h"

namespace loupe::ops {

Pullback pullbackOf(const kernel::Reduce& reduce, Forward& forward) {
    Axes axes = allAxes(forward.inputs[0].rank());
    axes.removeIf([&](int axis) { return !reduce.axes[axis]; });
    const auto along = [axes](Reduction reduction, const Term& g, const Tensor& values) {
        return g.with(ops::reduce(reduction, values, {axes, true}, g.tensor().scalar()));
    };
    switch (reduce.reduction) {
    case Reduction::Sum: return passGradient;
    case Reduction::Product: // The product of the others, which dividing by a zero would not give.
        return [=, input = forward.input(0)](const Term& g) -> Tensor {
            const Term isZero = g.with(*input).equals(0);
            const Term factors = isZero.choose(1, *input);
            const Term otherZeros = along(Reduction::Sum, g, isZero) - isZero;
            // One other zero makes it 0, but with a slope, which a gradient of this gradient needs.
            const Term zeros = isZero.choose(*input, 0);
            const Term rest =
                otherZeros.equals(1).choose(along(Reduction::Sum, g, zeros) - zeros, otherZeros.equals(0));
            return g * along(Reduction::Product, g, factors) / factors * rest;
        };
    case Reduction::SquaredDeviation:
        return [=, input = forward.input(0), centres = forward.input(1),
                ofCentres = forward.wanted == 1](const Term& g) -> Tensor {
            const Term gaps = g.with(*input) - *centres;
            // A root of the sum has an infinite slope at 0, where norms and deviations take 0.
            const Term slopes = (gaps.equals(0) > g.apply(Function::IsFinite)).choose(0, g * gaps * 2);
            return ofCentres ? -along(Reduction::Sum, g, slopes) : slopes;
        };
    default:
        return [=, input = forward.input(0), best = forward.output(),
                splits = forward.kinks.splitsTies](const Term& g) -> Tensor {
            const Term x = g.with(*input);
            const Term isBest = x.equals(*best) + x.apply(Function::IsNan);
            return isBest * (splits ? g / along(Reduction::Sum, g, isBest) : g);
        };
    }
}

} // namespace loupe::ops
