#include "engine/ops/arrange.h"
#include "engine/ops/host.h"
#include "engine/script/libraries/numpy/numpy.h"

namespace loupe::script::numpy {
namespace {

using enum Alias;

Tensor flattened(const Tensor& array) {
    return ops::reshape(array, {array.count()});
}

/// A number, a pair, or a pair for each axis, as a pair for each axis.
Tensor pairsOf(const Argument& argument, int rank) {
    return ops::broadcastTo(argument.tensor(), {rank, 2});
}

Tensor padded(const Call& call) {
    Tensor array = call.self();
    const Tensor pairs = pairsOf(call[1], array.rank());
    if (classOf(pairs.scalar()) != TypeClass::Integer)
        fail("pad_width must hold integers");
    const Integers widths = ops::integers(pairs);
    if (std::ranges::any_of(widths, [](std::int64_t width) { return width < 0; }))
        fail("pad_width cannot be negative");
    std::vector<ops::Margins> margins;
    for (std::size_t at = 0; at < widths.size(); at += 2)
        margins.push_back({widths[at], widths[at + 1]});
    if (call["mode"].choice({"edge", "reflect", "symmetric", "wrap", "constant"}) != "constant")
        return ops::pad(array, margins, call["mode"].choice<ops::Border>({"edge", "reflect", "symmetric", "wrap"}));

    const Tensor values = call["constant_values"].tensor();
    array = ops::pad(array, margins, values.rank() == 0 ? values : ops::scalar(false));
    for (int axis = 0; values.rank() > 0 && axis < array.rank(); ++axis) {
        const Tensor pair = ops::select(pairsOf(call["constant_values"], array.rank()), 0, axis);
        const auto [before, after] = margins[axis];
        ops::copyInto(ops::narrow(array, axis, 0, before), ops::select(pair, 0, 0));
        ops::copyInto(ops::narrow(array, axis, array.shape()[axis] - after, after), ops::select(pair, 0, 1));
    }
    return array;
}

Tensor rolled(const Call& call) {
    Tensor array = call[2] ? call.self() : flattened(call.self());
    const Tensor shifts = ops::indexTensor(call[1].integers());
    const Tensor axes = ops::indexTensor(call[2] ? call[2].integers() : Index{0});
    const Shape both = ops::broadcastShapes({shifts, axes});
    const Index along = ops::integers(ops::broadcastTo(axes, both));
    for (std::size_t at = 0; const std::int64_t shift : ops::integers(ops::broadcastTo(shifts, both)))
        array = ops::roll(array, ops::axisOf(along[at++], array.rank()), shift);
    return ops::inOrder(ops::reshape(along.empty() ? ops::copy(array) : array, call.self().shape()),
                        call[2] ? orderLike(call.self()) : ops::AxisOrder());
}

/// Each axis moves outwards while all the parts that have a say give it the wider stride.
ops::AxisOrder joiningOrder(const std::vector<Layout>& parts) {
    ops::AxisOrder order;
    for (int axis = 0; axis < parts.front().rank(); ++axis) {
        auto place = order.end();
        for (auto other = order.rbegin(); other != order.rend(); ++other) {
            std::optional<bool> isWider;
            for (const Layout& part : parts)
                if (part.shape[axis] != 1 && part.shape[*other] != 1)
                    isWider = isWider.value_or(true) && std::abs(part.strides[axis]) > std::abs(part.strides[*other]);
            if (isWider == false)
                break;
            place = isWider ? other.base() - 1 : place;
        }
        order.insert(place, axis);
    }
    return order;
}

Tensor joined(const Call& call, const std::vector<Tensor>& parts, std::int64_t axis) {
    const Tensor result = ops::concatenate(parts, axis, typeIn(call).value_or(commonType(parts)));
    std::vector<Layout> layouts;
    std::ranges::transform(parts, std::back_inserter(layouts), &Tensor::layout);
    return ops::inOrder(result, joiningOrder(layouts));
}

} // namespace

void addArranging(BindingTable& table) {
    const Section np = section(table);
    np.add("concatenate(arrays, axis=0, out=None, *, dtype=None)", Copy, "Arrays joined along an axis.",
           [](Call& call) {
               std::vector parts = call[0].tensors();
               if (!call[1])
                   std::ranges::transform(parts, parts.begin(), flattened);
               return joined(call, parts, call[1] ? call[1].integer() : 0);
           });
    np.add("vstack|hstack(tup, *, dtype=None)", Copy, "Arrays joined downwards, or sideways.", [](Call& call) {
        const bool downwards = call.binding().name == "vstack";
        std::vector parts = call[0].tensors();
        for (Tensor& part : parts)
            while (part.rank() < (downwards ? 2 : 1))
                part = ops::unsqueeze(part, 0);
        return joined(call, parts, downwards || parts.empty() || parts.front().rank() == 1 ? 0 : 1);
    });
    np.add("stack(arrays, axis=0, out=None, *, dtype=None)", Copy, "Arrays joined along a new axis.", [](Call& call) {
        const std::vector parts = call[0].tensors();
        const Tensor result = ops::stack(parts, call[1].integer(), typeIn(call).value_or(commonType(parts)));
        std::vector<Layout> layouts;
        layouts.reserve(parts.size());
        for (const Tensor& part : parts)
            layouts.push_back(ops::unsqueeze(part, call[1].axis(result.rank())).layout());
        return ops::inOrder(result, joiningOrder(layouts));
    });
    np.add("tile(A, reps)", Copy, "The whole array, repeated.",
           [](Call& call) { return ops::tile(call.self(), call[1].integers()); });
    np.under("np ndarray").add("repeat(a, repeats, axis=None)", Copy, "Each slice, repeated.", [](Call& call) {
        const auto [array, axis] = Lines(call);
        return ops::repeat(array, axis, call[1].integers());
    });
    np.add("pad(array, pad_width, mode='constant', *, constant_values=0)", Copy, "The array with margins.",
           [](Call& call) {
               const Value order = "A";
               return ops::inOrder(padded(call), orderOf({order, "order", &rules}, call.self()));
           });
    np.add("roll(a, shift, axis=None)", Copy, "Shifted, with what leaves at one end coming in at the other.", rolled);
    np.add("triu|tril(m, k=0)", Copy, "The upper, or lower, triangle, with zeros elsewhere.", [](Call& call) {
        const Tensor array = call.self();
        const Tensor result =
            ops::triangle(array.rank() == 1 ? ops::broadcastTo(array, {array.count(), array.count()}) : array,
                          call[1].integer(), call.binding().name == "triu");
        const Layout mask = Layout::rowMajor({result.shape().end() - 2, result.shape().end()}, 1);
        return ops::inOrder(result,
                            commonOrder({mask.expanded(result.shape()), array.layout().expanded(result.shape())}));
    });
}

} // namespace loupe::script::numpy
