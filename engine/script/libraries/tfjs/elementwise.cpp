#include "engine/script/libraries/common/functions.h"
#include "engine/script/libraries/tfjs/tfjs.h"

namespace loupe::script::tfjs {
namespace {

Tensor applied(const NamedFunction& named, const Call& call) {
    using enum ops::Function;
    ops::Function function = named.function;
    const bool logical = function == And || function == Or || function == Xor;
    const bool onlyFloats =
        !named.isBinary() && function >= Sqrt && function <= Ceil && function != Exp && function != Relu;
    std::vector<Tensor> inputs;
    for (const Value& value : named.operandsOf(call))
        inputs.push_back(logical || onlyFloats
                             ? tensorOfType({value, "the tensor", &rules}, logical ? Scalar::Bool : Scalar::Float32)
                             : rules.tensorOf(value));
    Scalar type = commonType(inputs);
    if (function == Divide && std::ranges::count(inputs, Scalar::Int32, &Tensor::scalar) == 2)
        function = FloorDivide;
    if (needsFractions(function))
        type = std::max(type, Scalar::Float32);
    else if (!kernel::isDefined(function, type) || function == Maximum || function == Minimum)
        type = std::max(type, Scalar::Int32);
    return ops::map(function, type, inputs);
}

} // namespace

void addElementwise(BindingTable& table) {
    using enum ops::Function;
    const Section both = section(table);
    for (const NamedFunction& each : namedFunctions())
        if (!each.tfjs.empty())
            both.add(fmt::format("{}({})", each.tfjs, each.isBinary() ? "a, b" : "x"), Alias::Computed, each.summary,
                     [&each](Call& call) { return applied(each, call); });
    both.add("square(x)", Alias::Computed, "The square of each element.", [](Call& call) {
        const Tensor x = call.self();
        return ops::map(Multiply, x.scalar(), {x, x});
    });
    both.add("round(x)", Alias::Computed, "Rounded, with halves going to the even neighbour.",
             [](Call& call) { return ops::round(call.self(), 0); });
    both.add("logicalNot(x)", Alias::Computed, "Where it is false.",
             [](Call& call) { return ops::map(Not, Scalar::Bool, {tensorOfType(call[0], Scalar::Bool)}); });
    both.add("clipByValue(x, clipValueMin, clipValueMax)", Alias::Computed, "Each element, kept between two bounds.",
             [](Call& call) {
                 const Tensor x = call.self();
                 const Tensor raised = ops::map(Maximum, x.scalar(), {x, ops::scalar(call[1].real())});
                 return ops::map(Minimum, x.scalar(), {raised, ops::scalar(call[2].real())});
             });
    both.under("tf").add("where(condition, a, b)", Alias::Computed,
                         "From a where the condition holds, and else from b.", [](Call& call) {
                             const std::vector inputs = {tensorOfType(call[0], Scalar::Bool), call[1].tensor(),
                                                         call[2].tensor()};
                             return ops::map(Where, commonType(inputs), inputs);
                         });
}

} // namespace loupe::script::tfjs
