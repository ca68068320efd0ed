#include "engine/script/libraries/common/functions.h"

namespace loupe::script {
namespace {

using enum ops::Function;

constexpr auto table = std::to_array<NamedFunction>({
    {Negate, "neg", "negative", "neg", "neg", "Each element with its sign reversed."},
    {Abs, "abs", "abs|absolute", "abs", "abs", "The magnitude of each element."},
    {Sign, "", "sign", "sign", "sign", "−1, 0 or 1 for each element."},
    {Not, "invert", "invert", "bitwise_not", "", "Each element with its bits reversed."},
    {Conjugate, "", "conj|conjugate", "conj_physical", "", "The complex conjugate of each element."},
    {Sqrt, "", "sqrt", "sqrt", "sqrt", "The square root of each element."},
    {Exp, "", "exp", "exp", "exp", "e to the power of each element."},
    {Log, "", "log", "log", "log", "The natural logarithm of each element."},
    {Sin, "", "sin", "sin", "sin", "The sine of each element."},
    {Cos, "", "cos", "cos", "cos", "The cosine of each element."},
    {Tanh, "", "tanh", "tanh", "tanh", "The hyperbolic tangent of each element."},
    {Sigmoid, "", "", "sigmoid", "sigmoid", "The logistic function of each element."},
    {Erf, "", "", "erf", "erf", "The error function of each element."},
    {Relu, "", "", "relu", "relu", "Each element, or 0 if it is negative."},
    {Floor, "", "floor", "floor", "floor", "Each element rounded down."},
    {Ceil, "", "ceil", "ceil", "ceil", "Each element rounded up."},
    {IsNan, "", "isnan", "isnan", "isNaN", "Which elements are NaN."},
    {IsFinite, "", "isfinite", "isfinite", "isFinite", "Which elements are neither NaN nor infinite."},
    {Add, "add", "add", "", "add", "The sums, element by element."},
    {Subtract, "sub", "subtract", "", "sub", "The differences, element by element."},
    {Multiply, "mul", "multiply", "mul", "mul", "The products, element by element."},
    {Divide, "truediv", "divide", "", "div", "The quotients, element by element."},
    {FloorDivide, "floordiv", "floor_divide", "floor_divide", "floorDiv", "The quotients, rounded down."},
    {Modulo, "mod", "mod|remainder", "remainder", "mod", "The remainders, with the sign of the divisor."},
    {Power, "pow", "power", "pow", "pow", "The powers, element by element."},
    {Maximum, "", "maximum", "maximum", "maximum", "The larger of each pair."},
    {Minimum, "", "minimum", "minimum", "minimum", "The smaller of each pair."},
    {And, "and", "bitwise_and", "bitwise_and", "logicalAnd", "The bits that are set in both."},
    {Or, "or", "bitwise_or", "bitwise_or", "logicalOr", "The bits that are set in either."},
    {Xor, "xor", "bitwise_xor", "bitwise_xor", "logicalXor", "The bits that are set in just one."},
    {ShiftLeft, "lshift", "left_shift", "bitwise_left_shift", "", "The bits moved to the left."},
    {ShiftRight, "rshift", "right_shift", "bitwise_right_shift", "", "The bits moved to the right."},
    {Equal, "eq", "equal", "eq", "equal", "Where a = b."},
    {NotEqual, "ne", "not_equal", "ne", "notEqual", "Where a ≠ b."},
    {Less, "lt", "less", "lt", "less", "Where a < b."},
    {LessEqual, "le", "less_equal", "le", "lessEqual", "Where a ≤ b."},
    {Less, "gt", "greater", "gt", "greater", "Where a > b.", true},
    {LessEqual, "ge", "greater_equal", "ge", "greaterEqual", "Where a ≥ b.", true},
});

} // namespace

Values NamedFunction::operandsOf(const Call& call) const {
    if (!isBinary())
        return {call[0].value};
    return {call[swapsOperands ? 1 : 0].value, call[swapsOperands ? 0 : 1].value};
}

std::span<const NamedFunction> namedFunctions() {
    return table;
}

void addOperators(const Section& tensors, ApplyFunction apply) {
    for (const NamedFunction& each : table) {
        if (each.method.empty())
            continue;
        tensors.add(fmt::format("__{}__({})", each.method, each.isBinary() ? "a, b" : "a"), Alias::Computed,
                    each.summary,
                    [&each, apply](Call& call) { return apply(call, each.function, each.operandsOf(call), {}); });
        if (!each.isBinary() || each.compares())
            continue;
        tensors.add(fmt::format("__i{}__(a, b)", each.method), Alias::InPlace, each.summary,
                    [&each, apply](Call& call) {
                        const Value out = call[0].tensorValue().isNumpyScalar() ? Value() : call[0].value;
                        return apply(call, each.function, each.operandsOf(call), out);
                    });
    }
}

} // namespace loupe::script
