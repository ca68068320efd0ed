#include "engine/ops/gradients/gradient.h"
#include "engine/script/libraries/common/functions.h"
#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/torch/torch.h"

namespace loupe::script::torch {
namespace {

void requireDefined(ops::Function function, const Values& values, const Operands& operands) {
    using enum ops::Function;
    const auto refuse = [&](Scalar type) { fail("{} is not defined for {}", kernel::nameOf(function), nameOf(type)); };
    const Scalar type = operands.type;
    const auto among = [&](std::initializer_list<ops::Function> functions) {
        return std::ranges::count(functions, function) > 0;
    };
    if ((type == Scalar::Bool && among({Abs, Floor, Ceil})) ||
        (classOf(type) == TypeClass::Complex && among({Less, LessEqual, Maximum, Minimum, Sign})))
        refuse(type);
    if (function == Subtract && std::ranges::count(operands.tensors, Scalar::Bool, &Tensor::scalar) > 0)
        refuse(Scalar::Bool);
    if (isInexact(type))
        return;
    if (function == Power && values[1].isInteger() && integerOf(values[1]) < 0)
        fail("integers cannot be raised to negative powers; make one side a float");
    if (function == Power)
        requireConvertible(values[1], type);
    if (among({FloorDivide, TruncateDivide, Modulo}) && elementCount(ops::broadcastShapes(operands.tensors)) > 0 &&
        !ops::anyTrue(ops::all(ops::cast(operands.tensors[1], type))))
        fail("an integer is divided by zero");
}

Value produce(const Call& call, ops::Function function, Scalar type, std::vector<Tensor> inputs, const Value& out) {
    if (out.isNone() || (call.has("out") && call["out"].tensor().count() == 0)) {
        const ops::AxisOrder order = orderOfResult(inputs);
        return call.give(ops::map(function, type, std::move(inputs), order));
    }
    const Tensor target = rules.tensorOf(out);
    requireCastable(kernel::resultType(function, type), target.scalar());
    requireSafeWrite(target, inputs);
    ops::mapInto(target, function, type, std::move(inputs));
    return out;
}

Value applyFunction(Call& call, ops::Function function, const Values& values, const Value& out) {
    using enum ops::Function;
    if (values.size() == 1)
        rules.tensorOf(values.front());
    Operands operands(values);
    requireDefined(function, values, operands);
    const Scalar type = needsFractions(function) && !isInexact(operands.type) ? Scalar::Float32 : operands.type;
    if (function == Power && type == Scalar::Bool && values[1].is<bool>())
        return produce(call, Or, type, {operands.tensors[0], ops::scalar(!truthOf(values[1]))}, out);
    if (function == Divide && values[0].isNumber() && call.kinks) // PyTorch saves the reciprocal, and not the divisor.
        operands.tensors[1] = ops::copy(operands.tensors[1], type, orderOfResult({operands.tensors[1]}));
    if (call.has("alpha")) {
        const Operands factor({call["alpha"].value});
        if (isInexact(factor.type) && !isInexact(type))
            fail("alpha must be an integer for tensors of {}", nameOf(type));
        Tensor& other = operands.tensors[1];
        other = ops::map(Multiply, type, {other, factor.tensors[0]}, orderOfResult({other}));
    }
    return produce(call, function, type, std::move(operands.tensors), out);
}

Value divided(Call& call, const Value& out) {
    using enum ops::Function;
    const Argument mode = call["rounding_mode"];
    return applyFunction(call,
                         !mode                                        ? Divide
                         : mode.choice({"trunc", "floor"}) == "trunc" ? TruncateDivide
                                                                      : FloorDivide,
                         {call[0].value, call[1].value}, out);
}

Value clamped(Call& call, const Value& out) {
    using enum ops::Function;
    if (!call[1] && !call[2])
        fail("min or max must be given");
    if (call.kinks) // An element on a bound keeps its whole gradient.
        call.kinks->splitsTies = false;
    const Operands all({call[0].value, call[call[1] ? 1 : 2].value, call[call[2] ? 2 : 1].value});
    requireDefined(Maximum, {}, all);
    const Tensor& self = all.tensors[0];
    // A bound beyond its own end of the type's range clamps nothing.
    const auto binds = [&](const Argument& bound, bool below) {
        if (!bound.value.isInteger() || fits(bound.value, all.type))
            return static_cast<bool>(bound);
        if ((bound.integer() < 0) != below)
            requireFits(bound.value, all.type);
        return false;
    };
    const bool low = binds(call[1], true);
    const bool high = binds(call[2], false);
    if (!low && !high)
        return produce(call, Copy, all.type, {self}, out);
    if (!low || !high)
        return produce(call, low ? Maximum : Minimum, all.type, {self, all.tensors[low ? 1 : 2]}, out);
    const Tensor raised = ops::map(Maximum, all.type, {self, all.tensors[1]}, orderOfResult({self, all.tensors[1]}));
    return produce(call, Minimum, all.type, {raised, all.tensors[2]}, out);
}

/// Binds the function, the method, and the method with "_" that works in place.
void addForms(const Section& both, std::string_view name, std::string_view parameters, std::string_view summary,
              const std::function<Value(Call&, const Value& out)>& body) {
    both.add(fmt::format("{}({}, {}out=None)", name, parameters,
                         parameters.find('*') == std::string_view::npos ? "*, " : ""),
             Alias::Computed, summary, [body](Call& call) { return body(call, call["out"].value); });
    if (!name.starts_with("is") && !name.ends_with("imum"))
        both.under("Tensor").add(fmt::format("{}_({})", name, parameters), Alias::InPlace, summary,
                                 [body](Call& call) { return body(call, call[0].value); });
}

Tensor closeness(const Call& call) {
    const Scalar type = sameType({call[0].tensor(), call[1].tensor()});
    return ops::isClose(isInexact(type) ? type : Scalar::Float64, call[0].tensor(), call[1].tensor(),
                        call["rtol"].real(), call["atol"].real(), call["equal_nan"].flag());
}

} // namespace

void addElementwise(BindingTable& table) {
    using enum ops::Function;
    const Section both = section(table, "torch Tensor");
    addOperators(both.under("Tensor"), applyFunction);
    both.under("Tensor").add("__pos__(input)", Alias::View, "The tensor itself.",
                             [](Call& call) { return call[0].value; });
    for (const NamedFunction& each : namedFunctions()) {
        const auto body = [&each](Call& call, const Value& out) {
            return applyFunction(call, each.function, each.operandsOf(call), out);
        };
        if (each.function == Add || each.function == Subtract)
            addForms(both, each.method, "input, other, *, alpha=None", each.summary, body);
        else if (each.function == Divide)
            addForms(both, "div", "input, other, *, rounding_mode=None", each.summary, divided);
        else if (!each.torch.empty())
            addForms(both, each.torch,
                     each.function == Power ? "input, exponent"
                     : each.isBinary()      ? "input, other"
                                            : "input",
                     each.summary, body);
    }
    for (const std::string_view name : {"clamp", "clip"})
        addForms(both, name, "input, min=None, max=None", "Each element, kept between two bounds.", clamped);
    addForms(both, "square", "input", "The square of each element.",
             [](Call& call, const Value& out) { return applyFunction(call, Power, {call[0].value, 2}, out); });
    both.under("F").add("relu(input, inplace=False)", Alias::Computed, "Each element, or 0 if it is negative.",
                        [](Call& call) {
                            return applyFunction(call, Relu, {call[0].value}, call[1].flag() ? call[0].value : Value());
                        });
    both.add("round(input, *, decimals=0)", Alias::Computed, "Rounded, with halves going to the even neighbour.",
             [](Call& call) { return ops::round(call.self(), call[1].integer(), orderOfResult({call.self()})); });
    both.add("isinf(input)", Alias::Computed, "Which elements are infinite.",
             [](Call& call) { return ops::isInfinite(call.self(), orderOfResult({call.self()})); });
    both.add("isclose(input, other, rtol=1e-05, atol=1e-08, equal_nan=False)", Alias::Computed,
             "Where two tensors nearly agree.", closeness);
    both.add("allclose(input, other, rtol=1e-05, atol=1e-08, equal_nan=False)",
             "Whether two tensors nearly agree everywhere.",
             [](Call& call) { return ops::anyTrue(ops::all(closeness(call))); });
    both.add("equal(input, other)", "Whether shapes and values are the same.", [](Call& call) {
        return ops::allEqual(call.self(), call[1].tensor(), commonType({call.self(), call[1].tensor()}));
    });
}

} // namespace loupe::script::torch
