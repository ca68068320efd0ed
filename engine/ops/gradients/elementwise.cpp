#include "engine/ops/gradients/gradient.h"

#include <numbers>

namespace loupe::ops {
namespace {

using enum Function;

Tensor noSlope(const Term& g) {
    return zeros(g.tensor().scalar(), {});
}

/// Which operand is saved follows PyTorch, so that the same writes in place are allowed.
Pullback ofOneInput(Function function, Forward& forward) {
    const auto from = [](const Saved& saved, auto formula) -> Pullback {
        return [=](const Term& g) -> Tensor { return formula(g, g.with(*saved)); };
    };
    using In = const Term&;
    switch (function) {
    case Copy:
    case Conjugate: return passGradient;
    case Negate: return [](In g) -> Tensor { return -g; };
    case Abs:
        return from(forward.input(0), [atZero = forward.kinks.slopeOfAbsAtZero](In g, In x) {
            return g * x.equals(0).choose(atZero, x.apply(Sign));
        });
    case Sqrt: return from(forward.output(), [](In g, In y) { return g / (y * 2); });
    case Exp: return from(forward.output(), [](In g, In y) { return g * y; });
    case Log: return from(forward.input(0), [](In g, In x) { return g / x; });
    case Sin: return from(forward.input(0), [](In g, In x) { return g * x.apply(Cos); });
    case Cos: return from(forward.input(0), [](In g, In x) { return -g * x.apply(Sin); });
    case Tanh: return from(forward.output(), [](In g, In y) { return g * (g.with(1) - y * y); });
    case Sigmoid: return from(forward.output(), [](In g, In y) { return g * y * (g.with(1) - y); });
    case Erf:
        return from(forward.input(0),
                    [](In g, In x) { return g * (-x * x).apply(Exp) * (2 * std::numbers::inv_sqrtpi); });
    case Relu: return from(forward.output(), [](In g, In y) { return (y <= 0).choose(0, g); });
    default: return noSlope;
    }
}

Pullback ofPower(Forward& forward) {
    const Saved base = forward.input(0);
    const Saved exponent = forward.input(1);
    if (forward.wanted == 0)
        return [=](const Term& g) -> Tensor {
            const Term n = g.with(*exponent);
            return n.equals(0).choose(0, g * n * g.with(*base).apply(Power, n - 1));
        };
    return [=, power = forward.output()](const Term& g) -> Tensor {
        const Term x = g.with(*base);
        const Term flat = x.equals(0) * (g.with(0) <= *exponent);
        return flat.choose(0, g * *power * x.apply(Log));
    };
}

Pullback ofExtreme(bool largest, Forward& forward) {
    const double ofTie = forward.kinks.splitsTies ? 0.5 : forward.wanted == 0 ? 1 : 0;
    return
        [=, own = forward.input(forward.wanted), other = forward.input(1 - forward.wanted)](const Term& g) -> Tensor {
            const Term x = g.with(*own);
            return (largest ? x < *other : x > *other).choose(0, x.equals(*other).choose(g * ofTie, g));
        };
}

Pullback ofTwoInputs(Function function, Forward& forward) {
    const bool first = forward.wanted == 0;
    switch (function) {
    case Add: return passGradient;
    case Subtract: return ofOneInput(first ? Copy : Negate, forward);
    case Multiply: return [other = forward.input(first ? 1 : 0)](const Term& g) -> Tensor { return g * *other; };
    case Divide:
        if (first)
            return [b = forward.input(1)](const Term& g) -> Tensor { return g / *b; };
        return [a = forward.input(0), b = forward.input(1)](const Term& g) -> Tensor {
            return -g * (g.with(*a) / *b / *b);
        };
    case Modulo:
        if (first)
            return passGradient;
        return [a = forward.input(0), b = forward.input(1)](const Term& g) -> Tensor {
            return -g * g.with(*a).apply(FloorDivide, *b);
        };
    case Power: return ofPower(forward);
    case Maximum:
    case Minimum: return ofExtreme(function == Maximum, forward);
    default: return noSlope;
    }
}

} // namespace

Pullback pullbackOf(const kernel::Map& map, Forward& forward) {
    if (map.function != Where)
        return (forward.inputs.size() == 1 ? ofOneInput : ofTwoInputs)(map.function, forward);
    if (forward.wanted == 0)
        return noSlope;
    return [condition = forward.input(0), ifTrue = forward.wanted == 1](const Term& g) -> Tensor {
        return ifTrue ? g.with(*condition).choose(g, 0) : g.with(*condition).choose(0, g);
    };
}

} // namespace loupe::ops
