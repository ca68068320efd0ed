#include "engine/ops/reductions.h"
#include "engine/script/libraries/common/functions.h"
#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/numpy/numpy.h"

namespace loupe::script::numpy {
namespace {

/// The type of the loop that NumPy picks.
Scalar loopType(ops::Function function, Scalar type) {
    using enum ops::Function;
    if (needsFractions(function) && !isInexact(type))
        return function == Divide ? Scalar::Float64 : promoted(type, Scalar::Float16, IntegerRule::WidenFloats);
    const bool countsBooleans = function == FloorDivide || function == Modulo || function == Power ||
                                function == ShiftLeft || function == ShiftRight || function == Conjugate;
    if (type == Scalar::Bool && (function == Sign || function == Copy))
        fail("{} is not defined for bool", function == Sign ? "sign" : "+");
    return type == Scalar::Bool && countsBooleans ? Scalar::Int8 : type;
}

Value applyFunction(Call& call, ops::Function function, const Values& values, const Value& out) {
    using enum ops::Function;
    Operands operands(values);
    // The operator squares an array in the array's own type.
    const bool squares = call.binding().name == "__pow__" && values[1].is<std::int64_t>() &&
                         integerOf(values[1]) == 2 && values[0].is<TensorValue>() &&
                         !values[0].as<TensorValue>()->isNumpyScalar();
    Scalar type = loopType(function, typeIn(call).value_or(squares ? operands.tensors[0].scalar() : operands.type));
    for (const Value& value : values) {
        if (!value.isInteger() || fits(value, type))
            continue;
        if (function < Equal)
            requireFits(value, type);
        type = type == Scalar::UInt64 ? Scalar::Float64 : Scalar::Int64;
    }
    if (function == Power && !isInexact(type) && operands.tensors[0].count() > 0 &&
        ops::anyTrue(ops::map(Less, type, {operands.tensors[1], ops::scalar(false)})))
        fail("integers cannot be raised to negative powers; make one side a float");
    if (out.isNone()) {
        const ops::AxisOrder order = orderOfResult(operands.tensors);
        return scalarOrArray(ops::map(function, type, std::move(operands.tensors), order));
    }
    const Tensor& target = Argument{out, "out", &rules}.tensorValue().writable();
    requireCastable(kernel::resultType(function, type), target.scalar());
    ops::mapInto(target, function, type, std::move(operands.tensors));
    return out;
}

Tensor clipped(const Call& call) {
    using enum ops::Function;
    const auto bound = [&](int position, std::string_view keyword) {
        return call[position] ? call[position].value : call[keyword].value;
    };
    const Value low = bound(1, "a_min");
    const Value high = bound(2, "a_max");
    const Operands all({call[0].value, low.isNone() ? Value(false) : low, high.isNone() ? Value(false) : high});
    Tensor result = ops::zeros(all.type, ops::broadcastShapes(all.tensors), orderOfResult(all.tensors));
    ops::copyInto(result, all.tensors[0]);
    // A bound beyond the range of the type clips nothing.
    const auto isBeyond = [&](const Value& value) { return value.isInteger() && !fits(value, all.type); };
    if (isBeyond(low) ? integerOf(low) > 0 : !low.isNone())
        ops::mapInto(result, Maximum, all.type, {result, arrayOf(low, all.type)});
    if (isBeyond(high) ? integerOf(high) < 0 : !high.isNone())
        ops::mapInto(result, Minimum, all.type, {result, arrayOf(high, all.type)});
    return result;
}

Tensor closeness(const Call& call) {
    const Operands pair({call[0].value, call[1].value, 1.0});
    return ops::isClose(pair.type, pair.tensors[0], pair.tensors[1], call["rtol"].real(), call["atol"].real(),
                        call["equal_nan"].flag());
}

void addLogic(const Section& np) {
    using enum ops::Function;
    const auto truths = [](const Argument& argument) { return ops::cast(argument.tensor(), Scalar::Bool); };
    np.add("logical_and|logical_or(x1, x2, out=None)", Alias::Computed, "Where both are true, or either.",
           [=](Call& call) {
               const std::vector inputs = {truths(call[0]), truths(call[1])};
               return ops::map(call.binding().name == "logical_and" ? And : Or, Scalar::Bool, inputs,
                               orderOfResult({call[0].tensor(), call[1].tensor()}));
           });
    np.add("logical_not(x, out=None)", Alias::Computed, "Where it is false.",
           [=](Call& call) { return ops::map(Not, Scalar::Bool, {truths(call[0])}, orderOfResult({call.self()})); });
    np.add("isinf(x, out=None)", Alias::Computed, "Which elements are infinite.",
           [](Call& call) { return ops::isInfinite(call.self(), orderOfResult({call.self()})); });
    np.add("isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)", Alias::Computed, "Where two arrays nearly agree.",
           closeness);
    np.add("allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)", "Whether two arrays nearly agree everywhere.",
           [](Call& call) { return ops::anyTrue(ops::all(closeness(call))); });
    np.add("array_equal(a1, a2, equal_nan=False)", "Whether shapes and values are the same.", [](Call& call) {
        const Tensor a = call[0].tensor();
        const Tensor b = call[1].tensor();
        const Scalar type = commonType({a, b});
        if (call[2].flag() && isInexact(type) && a.shape() == b.shape())
            return ops::anyTrue(ops::all(ops::isClose(type, a, b, 0, 0, true)));
        return ops::allEqual(a, b, type);
    });
}

} // namespace

void addElementwise(BindingTable& table) {
    using enum ops::Function;
    const Section np = section(table);
    const Section array = np.under("ndarray");
    addOperators(array, applyFunction);
    for (const NamedFunction& each : namedFunctions())
        if (!each.numpy.empty())
            np.add(fmt::format("{}({}, out=None, *, dtype=None)", each.numpy, each.isBinary() ? "x1, x2" : "x"),
                   Alias::Computed, each.summary, [&each](Call& call) {
                       return applyFunction(call, each.function, each.operandsOf(call), call["out"].value);
                   });
    array.add("__pos__(a)", Alias::Computed, "The same values.",
              [](Call& call) { return applyFunction(call, Copy, {call[0].value}, {}); });
    np.add("square(x, out=None)", Alias::Computed, "The square of each element.",
           [](Call& call) { return applyFunction(call, Multiply, {call[0].value, call[0].value}, call["out"].value); });
    array.add("conj|conjugate(a)", Alias::ViewElseCopy, "The complex conjugate. A real array is its own.",
              [](Call& call) {
                  const bool real = classOf(call.self().scalar()) != TypeClass::Complex;
                  if (!real && call.self().rank() == 0)
                      return applyFunction(call, Conjugate, {call[0].value}, {});
                  return real ? call[0].value
                              : call.copied(ops::map(Conjugate, call.self().scalar(), {call.self()},
                                                     orderOfResult({call.self()})),
                                            translatable("the imaginary halves change their sign"));
              });
    const Section both = np.under("np ndarray");
    both.add("clip(a, min=None, max=None, out=None, *, a_min=None, a_max=None)", Alias::Computed,
             "Each element, kept between two bounds.", clipped);
    both.add("round(a, decimals=0, out=None)", Alias::Computed, "Rounded, with halves going to the even neighbour.",
             [](Call& call) {
                 const Tensor source = call.self();
                 if (source.scalar() == Scalar::Bool && call[1].integer() != 0)
                     fail("bool has no decimals to round");
                 return ops::round(source.scalar() == Scalar::Bool ? ops::cast(source, Scalar::Float16) : source,
                                   call[1].integer(), orderOfResult({source}));
             });
    addLogic(np);
}

} // namespace loupe::script::numpy
