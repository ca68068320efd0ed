#include "engine/ops/indexing.h"
#include "engine/ops/lines.h"
#include "engine/script/binding/members.h"
#include "engine/script/libraries/torch/torch.h"

namespace loupe::script::torch {
namespace {

using enum Alias;
using ops::Reduction;

Scalar meanType(const Call& call) {
    const Scalar type = typeIn(call).value_or(call.self().scalar());
    if (!isInexact(type))
        fail("floating-point numbers are needed, not {}; convert with .float() first", nameOf(type));
    return type;
}

Tensor ordered(const Call& call) {
    if (classOf(call.self().scalar()) == TypeClass::Complex)
        fail("complex numbers have no order");
    return call.self();
}

Value pairOf(const Call& call, const Tensor& values, const Tensor& indices) {
    return make<Tuple>(call.giveEach({values, indices}), "torch.return_types." + call.binding().name,
                       std::vector<std::string_view>{"values", "indices"});
}

Value extreme(const Call& call) {
    const bool least = call.binding().name == "min";
    const Tensor self = ordered(call);
    if (call["dim"].value.typeName() == "Tensor")
        return callMethod(call[0].value, least ? "minimum" : "maximum", {call["dim"].value});
    if (!call["dim"])
        return call.give(ops::reduce(least ? Reduction::Min : Reduction::Max, self, overOf(call), self.scalar()));
    if (self.rank() == 0) {
        dimOf(call["dim"], self);
        return pairOf(call, ops::copy(self), ops::zeros(Scalar::Int64, {}));
    }
    const int axis = call["dim"].axis(self.rank());
    const Tensor positions =
        ops::reduce(least ? Reduction::ArgMin : Reduction::ArgMax, self, {Axes{axis}, true}, self.scalar());
    const ops::Over over = overOf(call);
    return pairOf(call, over.finished(ops::Picks::along(self, axis, positions).gather()), over.finished(positions));
}

Tensor spread(const Call& call) {
    // A lone boolean stands for `unbiased`.
    const bool onlyUnbiased = call["dim"].value.is<bool>();
    const double correction = call["correction"]                               ? call["correction"].real()
                              : call[onlyUnbiased ? "dim" : "unbiased"].flag() ? 1
                                                                               : 0;
    const auto measure = call.binding().name == "std" ? ops::standardDeviation : ops::variance;
    return measure(call.self(), onlyUnbiased ? ops::Over() : overOf(call), correction, realTypeOf(meanType(call)));
}

/// The values in order, and where each came from.
std::pair<Tensor, Tensor> sortedPair(const Call& call, bool descending) {
    const Tensor self = atLeastVector(ordered(call));
    const int axis = dimOf(call["dim"], self);
    const Tensor positions = ops::argsort(self, axis, descending);
    const Shape shape = call.self().shape();
    return {ops::reshape(ops::Picks::along(self, axis, positions).gather(), shape), ops::reshape(positions, shape)};
}

void addLines(const Section& both) {
    both.add("cumsum(input, dim, *, dtype=None, out=None)", Computed, "The running sums.",
             [](Call& call) { return ops::cumulativeSum(call.self(), dimOf(call[1], call.self()), sumType(call)); });
    both.under("torch Tensor F")
        .add("softmax|log_softmax(input, dim, dtype=None)", Computed,
             "Exponentials that sum to 1, or their logarithms.", [](Call& call) {
                 return ops::softmax(ops::cast(call.self(), meanType(call)), dimOf(call[1], call.self()),
                                     call.binding().name != "softmax");
             });
    both.add("sort(input, dim=-1, descending=False, *, stable=False)", Computed,
             "The values in order, with their indices. Equal ones keep their order.", [](Call& call) {
                 const auto [values, positions] = sortedPair(call, call["descending"].flag());
                 return pairOf(call, values, positions);
             });
    both.add("argsort(input, dim=-1, descending=False, *, stable=False)", Computed, "The positions that would sort it.",
             [](Call& call) { return ops::argsort(ordered(call), dimOf(call[1], call.self()), call[2].flag()); });
    both.add("topk(input, k, dim=-1, largest=True)", Computed, "The k largest values, with their indices.",
             [](Call& call) {
                 const auto [values, positions] = sortedPair(call, call["largest"].flag());
                 const int axis = call["dim"].axis(values.rank());
                 const auto top = [&](const Tensor& all) {
                     return ops::copy(ops::narrow(all, axis, 0, call["k"].integer()));
                 };
                 return pairOf(call, top(values), top(positions));
             });
}

} // namespace

Scalar sumType(const Call& call) {
    return typeIn(call).value_or(isInexact(call.self().scalar()) ? call.self().scalar() : Scalar::Int64);
}

void addReductions(BindingTable& table) {
    const Section both = section(table, "torch Tensor");
    both.add("sum|prod(input, dim=None, keepdim=False, *, dtype=None, out=None)", Computed, "The sum, or the product.",
             [](Call& call) {
                 return ops::reduce(call.binding().name == "sum" ? Reduction::Sum : Reduction::Product, call.self(),
                                    overOf(call), sumType(call));
             });
    both.add("mean(input, dim=None, keepdim=False, *, dtype=None, out=None)", Computed, "The mean.",
             [](Call& call) { return ops::mean(call.self(), overOf(call), meanType(call)); });
    both.add("std|var(input, dim=None, unbiased=True, keepdim=False, *, correction=None, out=None)", Computed,
             "The standard deviation, or the variance, with the divisor n − 1.", spread);
    both.add("min|max(input, dim=None, keepdim=False)", Computed,
             "The least, or largest, element. Along an axis, the values with their indices.", extreme);
    both.add("amin|amax(input, dim=None, keepdim=False, *, out=None)", Computed, "The least, or largest, element.",
             [](Call& call) {
                 return ops::reduce(call.binding().name == "amin" ? Reduction::Min : Reduction::Max, ordered(call),
                                    overOf(call), call.self().scalar());
             });
    both.add("argmin|argmax(input, dim=None, keepdim=False)", Computed,
             "Where the first least, or largest, element is.", [](Call& call) {
                 if (call.self().scalar() == Scalar::Bool)
                     fail("a tensor of bool is not supported; convert with .int() first");
                 if (call["dim"])
                     call["dim"].integer();
                 return ops::reduce(call.binding().name == "argmin" ? Reduction::ArgMin : Reduction::ArgMax,
                                    ordered(call), overOf(call), call.self().scalar());
             });
    both.add("any|all(input, dim=None, keepdim=False)", Computed, "Whether any element is true, or each.",
             [](Call& call) {
                 const Tensor answer = (call.binding().name == "any" ? ops::any : ops::all)(call.self(), overOf(call));
                 return call.self().scalar() == Scalar::UInt8 ? ops::cast(answer, Scalar::UInt8) : answer;
             });
    both.add("norm(input, p='fro', dim=None, keepdim=False)", Computed, "The p-norm of the elements.", [](Call& call) {
        if (stringOf(call[1].value))
            call[1].choice({"fro"});
        return ops::vectorNorm(call.self(), overOf(call), call[1].value.isNumber() ? call[1].real() : 2,
                               realTypeOf(meanType(call)));
    });
    addLines(both);
}

} // namespace loupe::script::torch
