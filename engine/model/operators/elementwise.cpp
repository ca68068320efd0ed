#include "engine/model/operation.h"

#include <limits>
#include <numbers>

namespace loupe::model {
namespace {

using enum ops::Function;
using ops::Term;

void addFunction(Operators& table, std::string_view name, ops::Function function, std::size_t arity,
                 bool swaps = false) {
    table.add(name, [=](const Operation& op) {
        Tensors inputs = {op[swaps ? 1 : 0]};
        if (arity == 2)
            inputs.push_back(op[swaps ? 0 : 1]);
        return ops::map(function, op.commonType(), std::move(inputs));
    });
}

/// `formula` gives a Term of the operation and its first input.
template <typename Formula>
void addFormula(Operators& table, std::string_view name, Formula formula) {
    table.add(name, [=](const Operation& op) { return ops::cast(formula(op, op.term()), op.type()); });
}

Tensor folded(const Operation& op) {
    const Tensors inputs = op.all();
    const ops::Function function = op.op() == "Max" ? Maximum : op.op() == "Min" ? Minimum : Add;
    Term result(inputs.front(), op.commonType());
    for (const Tensor& next : std::span(inputs).subspan(1))
        result = result.apply(function, next);
    return op.op() == "Mean" ? result / static_cast<double>(inputs.size()) : result;
}

Tensor power(const Operation& op) {
    const bool isFractional = isInexact(op[1].scalar()) && !isInexact(op.type());
    const Tensor exponent = op[1].count() == 1 && op[1].rank() <= op[0].rank() ? ops::reshape(op[1], {}) : op[1];
    return ops::cast(ops::map(Power, isFractional ? Scalar::Float64 : op.type(), {op[0], exponent}), op.type());
}

Tensor remainder(const Operation& op) {
    const Term x(op[0], op.commonType());
    if (op.integer("fmod", 0) == 0)
        return x.apply(Modulo, op[1]);
    const Term size = x.apply(Abs).apply(Modulo, x.with(op[1]).apply(Abs));
    return (x < 0).choose(-size, size);
}

Tensor clipped(const Operation& op) {
    Term x(op[0]);
    constexpr float largest = std::numeric_limits<float>::max();
    if (op.opset() < 11)
        return x.clamped(op.real("min", -largest), op.real("max", largest));
    if (op.has(1))
        x = x.apply(Maximum, op[1]);
    return op.has(2) ? x.apply(Minimum, op[2]) : x;
}

/// By default, a float8 takes its largest value for what is beyond it.
Tensor converted(const Operation& op, Scalar type) {
    using enum Scalar;
    const double largest = type == Float8E4M3FN ? 448 : type == Float8E4M3FNUZ ? 240 : 57344;
    if (type >= Float8E4M3FN && type <= Float8E5M2FNUZ && op.integer("saturate", 1) != 0)
        return ops::cast(Term(op[0], Float64).clamped(-largest, largest), type);
    return ops::cast(op[0], type);
}

Term gelu(const Operation& op, const Term& x) {
    using namespace std::numbers;
    const Term gate = op.choice("approximate", {"none", "tanh"}) == "none"
                          ? (x / sqrt2).apply(Erf)
                          : ((x * x * 0.044715 + 1) * x * (sqrt2 * inv_sqrtpi)).apply(Tanh);
    return (gate + 1) * 0.5 * x;
}

Term softplus(const Term& x) {
    return x.apply(Relu) + ((-x.apply(Abs)).apply(Exp) + 1).apply(Log);
}

void addActivations(Operators& table) {
    using Op = const Operation&;
    using X = const Term&;
    addFormula(table, "Gelu", gelu);
    addFormula(table, "LeakyRelu", [](Op op, X x) { return (x < 0).choose(x * op.real("alpha", 0.01), x); });
    addFormula(table, "PRelu", [](Op op, X x) { return (x < 0).choose(x * op[1], x); });
    addFormula(table, "Elu", [](Op op, X x) { return (x < 0).choose((x.apply(Exp) - 1) * op.real("alpha", 1), x); });
    addFormula(table, "Selu", [](Op op, X x) {
        return (x < 0).choose((x.apply(Exp) - 1) * op.real("alpha", 1.67326319), x) * op.real("gamma", 1.05070102);
    });
    addFormula(table, "HardSigmoid",
               [](Op op, X x) { return (x * op.real("alpha", 0.2) + op.real("beta", 0.5)).clamped(0, 1); });
    addFormula(table, "HardSwish", [](Op, X x) { return (x / 6 + 0.5).clamped(0, 1) * x; });
    addFormula(table, "Softplus", [](Op, X x) { return softplus(x); });
    addFormula(table, "Mish", [](Op, X x) { return softplus(x).apply(Tanh) * x; });
    addFormula(table, "Reciprocal", [](Op, X x) { return x.with(1) / x; });
    addFormula(table, "Tan", [](Op, X x) { return x.apply(Sin) / x.apply(Cos); });
}

} // namespace

void addElementwise(Operators& table) {
    using Named = std::initializer_list<std::pair<std::string_view, ops::Function>>;
    for (const auto& [name, function] : Named{{"Abs", Abs},
                                              {"Ceil", Ceil},
                                              {"Cos", Cos},
                                              {"Erf", Erf},
                                              {"Exp", Exp},
                                              {"Floor", Floor},
                                              {"IsNaN", IsNan},
                                              {"Log", Log},
                                              {"Neg", Negate},
                                              {"Not", Not},
                                              {"Relu", Relu},
                                              {"Round", Round},
                                              {"Sigmoid", Sigmoid},
                                              {"Sign", Sign},
                                              {"Sin", Sin},
                                              {"Sqrt", Sqrt},
                                              {"Tanh", Tanh}})
        addFunction(table, name, function, 1);
    for (const auto& [name, function] : Named{{"Add", Add},
                                              {"Sub", Subtract},
                                              {"Mul", Multiply},
                                              {"And", And},
                                              {"Or", Or},
                                              {"Xor", Xor},
                                              {"Equal", Equal},
                                              {"Less", Less},
                                              {"LessOrEqual", LessEqual}})
        addFunction(table, name, function, 2);
    addFunction(table, "Greater", Less, 2, true);
    addFunction(table, "GreaterOrEqual", LessEqual, 2, true);
    table.add("Div", [](const Operation& op) {
        return ops::map(isInexact(op.type()) ? Divide : TruncateDivide, op.commonType(), {op[0], op[1]});
    });
    table.add("Where", [](const Operation& op) {
        if (op.type() != Scalar::Bool || op[1].scalar() != op[2].scalar())
            fail("it needs a condition of bool, and two inputs of one type");
        return ops::map(Where, op[1].scalar(), {op[0], op[1], op[2]});
    });
    table.add("Max Min Sum Mean", folded);
    table.add("Pow", power);
    table.add("Mod", remainder);
    table.add("Clip", clipped);
    table.add("Cast", [](const Operation& op) { return converted(op, typeNumbered(op.integer("to"))); });
    table.add("CastLike", [](const Operation& op) { return converted(op, op[1].scalar()); });
    addActivations(table);
}

} // namespace loupe::model
