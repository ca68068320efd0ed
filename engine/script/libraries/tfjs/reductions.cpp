#include "engine/ops/linear_algebra.h"
#include "engine/ops/lines.h"
#include "engine/script/libraries/tfjs/tfjs.h"

#include <cmath>

namespace loupe::script::tfjs {
namespace {

using enum Alias;
using ops::Function;
using ops::Reduction;

ops::Over overOf(const Call& call, const Tensor& x) {
    return {call["axis"] ? std::optional(call["axis"].axes(x.rank())) : std::nullopt,
            call.has("keepDims") && call["keepDims"].flag()};
}

/// Each element is compared with the best so far. So a NaN never wins, unless it comes first.
Tensor located(const Call& call) {
    const bool least = call.binding().name == "argMin";
    const Reduction reduction = least ? Reduction::ArgMin : Reduction::ArgMax;
    const Tensor x = call.self();
    const int axis = call["axis"].axis(x.rank());
    const ops::Over over{Axes{axis}};
    if (!ops::hasNan(x))
        return ops::cast(ops::reduce(reduction, x, over, x.scalar()), Scalar::Int32);
    const Tensor isNan = ops::map(Function::IsNan, x.scalar(), {x});
    const Tensor ranked = ops::map(Function::Where, x.scalar(), {isNan, ops::scalar(least ? HUGE_VAL : -HUGE_VAL), x});
    return ops::map(
        Function::Where, Scalar::Int32,
        {ops::select(isNan, axis, 0), ops::scalar(false), ops::reduce(reduction, ranked, over, x.scalar())});
}

Tensor norm(const Call& call) {
    const Tensor x = call.self();
    const ops::Over over = overOf(call, x);
    const Argument order = call["ord"];
    const bool named = stringOf(order.value) != nullptr;
    if (x.rank() == 0)
        return ops::map(Function::Abs, x.scalar(), {x});
    const bool ofMatrices = over.axes && over.axes->size() == 2;
    if (named && order.choice({"euclidean", "fro"}) == "fro" && !ofMatrices)
        fail("the order 'fro' needs two axes");
    const double p = named ? 2 : order.real();
    if ((p != 1 && p != 2 && !std::isinf(p)) || (ofMatrices && !named && p == 2))
        fail("there is no norm of order {}", p);
    if (p == 2)
        return ops::vectorNorm(x, over, p, Scalar::Float32);
    const Scalar type = std::max(realTypeOf(x.scalar()), Scalar::Int32);
    return ofMatrices ? ops::norm(x, over, p, type) : ops::vectorNorm(x, over, p, type);
}

} // namespace

void addReductions(BindingTable& table) {
    const Section both = section(table);
    const auto add = [&](std::string_view name, std::string_view summary, Reduction reduction) {
        both.add(fmt::format("{}(x, axis=None, keepDims=False)", name), Computed, summary, [reduction](Call& call) {
            const Tensor x = call.self();
            const bool counts = reduction == Reduction::Sum || reduction == Reduction::Product;
            return ops::reduce(reduction, x, overOf(call, x),
                               counts ? std::max(x.scalar(), Scalar::Int32) : x.scalar());
        });
    };
    add("sum", "The sum.", Reduction::Sum);
    add("prod", "The product.", Reduction::Product);
    add("min", "The least element.", Reduction::Min);
    add("max", "The largest element.", Reduction::Max);
    both.add("mean(x, axis=None, keepDims=False)", Computed, "The mean.", [](Call& call) {
        const Tensor x = call.self();
        return ops::mean(x, overOf(call, x), Scalar::Float32);
    });
    both.add("any|all(x, axis=None, keepDims=False)", Computed, "Whether any element is true, or each.",
             [](Call& call) {
                 const Tensor x = tensorOfType(call[0], Scalar::Bool);
                 return (call.binding().name == "any" ? ops::any : ops::all)(x, overOf(call, x));
             });
    both.add("argMin|argMax(x, axis=0)", Computed, "Where the first least, or largest, element is.", located);
    both.add("norm(x, ord='euclidean', axis=None, keepDims=False)", Computed, "The norm of vectors or matrices.", norm);
    both.add("softmax(logits, dim=-1)", Computed, "Exponentials that sum to 1.", [](Call& call) {
        const Tensor x = tensorOfType(call[0], Scalar::Float32);
        return ops::softmax(x, call[1].axis(x.rank()));
    });
}

} // namespace loupe::script::tfjs
