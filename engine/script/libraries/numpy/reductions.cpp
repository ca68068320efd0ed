#include "engine/ops/reductions.h"

#include "engine/ops/lines.h"
#include "engine/script/libraries/numpy/numpy.h"

namespace loupe::script::numpy {
namespace {

using enum Alias;
using ops::Reduction;

ops::Over overOf(const Call& call) {
    ops::Over over{.keepDims = call["keepdims"].flag()};
    const Argument axis = call["axis"];
    const int rank = call.self().rank();
    // Of a scalar, all but the statistics accept a single axis of 0 or −1.
    const bool isStatistic = call.binding().name == "mean" || call.has("ddof");
    const bool ignored = rank == 0 && !isStatistic && axis.value.isInteger() && axis.axis(1) == 0;
    if (axis && !ignored)
        over.axes = axis.axes(rank);
    return over;
}

/// The axes that are left keep the order that they had.
Tensor laidOut(const Call& call, const Tensor& result) {
    const ops::Over over = overOf(call);
    const Axes kept =
        over.keepDims ? ops::allAxes(result.rank()) : ops::otherAxes(over.axesOf(call.self()), call.self().rank());
    ops::AxisOrder order;
    for (const int axis : orderOfResult({call.self()}))
        if (const auto place = std::ranges::find(kept, axis); place != kept.end())
            order.push_back(static_cast<int>(place - kept.begin()));
    return ops::inOrder(result, order);
}

/// The first argument, with `neutral` for what `where` leaves out.
Tensor included(const Call& call, const Value& neutral) {
    if (!call["where"])
        return call.self();
    if (neutral.isNone())
        fail("where= needs initial= here");
    const std::vector inputs = {ops::cast(call["where"].tensor(), Scalar::Bool), call.self(),
                                arrayOf(neutral, call.self().scalar())};
    return ops::map(ops::Function::Where, call.self().scalar(), inputs, orderOfResult({call.self()}));
}

Tensor withInitial(const Call& call, ops::Function function, Reduction reduction, const Value& neutral, Scalar type) {
    const ops::Over over = overOf(call);
    const bool hasOnlyInitial = call["initial"] && over.countIn(call.self()) == 0;
    const Tensor result =
        laidOut(call, ops::reduce(hasOnlyInitial ? Reduction::Sum : reduction, included(call, neutral), over, type));
    if (call["initial"])
        ops::mapInto(result, hasOnlyInitial ? ops::Function::Add : function, type, {result, call["initial"].tensor()});
    return result;
}

Scalar meanType(const Call& call) {
    return typeIn(call).value_or(isInexact(call.self().scalar()) ? call.self().scalar() : Scalar::Float64);
}

void addSorting(const Section& np) {
    const auto sorted = [](Call& call) {
        if (call["axis"])
            call["axis"].axis(call.self().rank());
        const Lines lines(call);
        return ops::sort(lines.tensor, lines.axis, false, orderLike(lines.tensor));
    };
    np.add("sort(a, axis=-1, kind=None, *, stable=None)", Copy, "A sorted copy, with NaN last.", sorted);
    np.under("ndarray").add("sort(a, axis=-1, kind=None, *, stable=None)", InPlace, "Sorts in place, with NaN last.",
                            [=](Call& call) {
                                call["axis"].integer();
                                ops::copyInto(call[0].tensorValue().writable(), sorted(call));
                            });
    np.under("np ndarray")
        .add("argsort(a, axis=-1, kind=None, *, stable=None)", Computed,
             "The positions that would sort it. Equal elements keep their order.", [](Call& call) {
                 const Lines lines(call);
                 return ops::argsort(lines.tensor, lines.axis);
             });
}

} // namespace

Scalar sumType(const Call& call) {
    const Scalar type = call.self().scalar();
    return typeIn(call).value_or(isInexact(type) ? type : isUnsigned(type) ? Scalar::UInt64 : Scalar::Int64);
}

void addReductions(BindingTable& table) {
    const Section np = section(table);
    const Section both = np.under("np ndarray");
    both.add("sum|prod(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=None)", Computed,
             "The sum, or the product.", [](Call& call) {
                 return call.binding().name == "sum"
                            ? withInitial(call, ops::Function::Add, Reduction::Sum, 0, sumType(call))
                            : withInitial(call, ops::Function::Multiply, Reduction::Product, 1, sumType(call));
             });
    both.add("mean(a, axis=None, dtype=None, out=None, keepdims=False)", Computed, "The mean.",
             [](Call& call) { return laidOut(call, ops::mean(call.self(), overOf(call), meanType(call))); });
    both.add("std|var(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False)", Computed,
             "The standard deviation, or the variance, with the divisor n − ddof.", [](Call& call) {
                 const auto spread = call.binding().name == "std" ? ops::standardDeviation : ops::variance;
                 return laidOut(call,
                                spread(call.self(), overOf(call), call["ddof"].real(), realTypeOf(meanType(call))));
             });
    const auto extreme = [](Call& call) {
        const bool least = call.binding().name.ends_with("min");
        return withInitial(call, least ? ops::Function::Minimum : ops::Function::Maximum,
                           least ? Reduction::Min : Reduction::Max, call["initial"].value, call.self().scalar());
    };
    both.add("min|max(a, axis=None, out=None, keepdims=False, initial=None, where=None)", Computed,
             "The least, or largest, element.", extreme);
    np.add("amin|amax(a, axis=None, out=None, keepdims=False, initial=None, where=None)", Computed,
           "The least, or largest, element.", extreme);
    both.add("argmin|argmax(a, axis=None, out=None, *, keepdims=False)", Computed,
             "Where the first least, or largest, element is.", [](Call& call) {
                 if (call["axis"])
                     call["axis"].integer();
                 return ops::reduce(call.binding().name == "argmin" ? Reduction::ArgMin : Reduction::ArgMax,
                                    call.self(), overOf(call), call.self().scalar());
             });
    both.add("any|all(a, axis=None, out=None, keepdims=False)", Computed, "Whether any element is true, or each.",
             [](Call& call) {
                 return laidOut(call, (call.binding().name == "any" ? ops::any : ops::all)(call.self(), overOf(call)));
             });
    np.add("count_nonzero(a, axis=None, *, keepdims=False)", Computed, "How many elements are not zero.",
           [](Call& call) { return laidOut(call, ops::vectorNorm(call.self(), overOf(call), 0, Scalar::Int64)); });
    both.add("cumsum(a, axis=None, dtype=None, out=None)", Computed, "The running sums.", [](Call& call) {
        const Lines lines(call);
        return ops::inOrder(ops::cumulativeSum(lines.tensor, lines.axis, sumType(call)), orderOfResult({lines.tensor}));
    });
    both.add("trace(a, offset=0, axis1=0, axis2=1, dtype=None, out=None)", Computed, "The sum of a diagonal.",
             [](Call& call) {
                 const int rank = call.self().rank();
                 const Tensor diagonal =
                     ops::diagonal(call.self(), call[1].integer(), call[2].axis(rank), call[3].axis(rank));
                 return ops::inOrder(ops::reduce(Reduction::Sum, diagonal, {Axes{rank - 2}}, sumType(call)),
                                     diagonal.count() > 0 ? orderOfResult({ops::select(diagonal, rank - 2, 0)})
                                                          : ops::AxisOrder());
             });
    addSorting(np);
}

} // namespace loupe::script::numpy
