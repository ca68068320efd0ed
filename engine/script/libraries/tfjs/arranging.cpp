#include "engine/ops/arrange.h"
#include "engine/ops/indexing.h"
#include "engine/script/libraries/tfjs/tfjs.h"

namespace loupe::script::tfjs {
namespace {

using enum Alias;

/// One number for each axis, where those that are left out are `rest`.
Index perAxis(const Argument& argument, int rank, std::int64_t rest) {
    Index numbers = argument ? argument.integers() : Index();
    if (std::ssize(numbers) > rank)
        fail("{} has {} numbers for a tensor of rank {}", argument.name, numbers.size(), rank);
    numbers.resize(rank, rest);
    return numbers;
}

Tensor sliced(const Call& call) {
    Tensor part = call.self();
    if (part.rank() == 0)
        fail("a scalar cannot be sliced");
    const Index begin = perAxis(call[1], part.rank(), 0);
    const Index size = perAxis(call[2], part.rank(), -1);
    for (int axis = 0; axis < part.rank(); ++axis)
        part = ops::narrow(part, axis, begin[axis],
                           size[axis] == -1 && begin[axis] >= 0 ? part.shape()[axis] - begin[axis] : size[axis]);
    return ops::copy(part);
}

Tensor stridedSlice(const Call& call) {
    const Index begin = call[1].integers();
    const int count = static_cast<int>(std::min<std::size_t>(begin.size(), 63));
    const Index end = perAxis(call[2], count, std::numeric_limits<std::int32_t>::max());
    const Index strides = perAxis(call[3], count, 1);
    std::vector<ops::Subscript> subscripts;
    for (int at = 0; at < count; ++at) {
        const auto marked = [&](std::string_view mask) { return (call[mask].integer() >> at & 1) != 0; };
        if (marked("ellipsisMask"))
            subscripts.emplace_back(ops::Ellipsis());
        else if (marked("newAxisMask"))
            subscripts.emplace_back(ops::NewAxis());
        else if (marked("shrinkAxisMask"))
            subscripts.emplace_back(begin[at]);
        else
            subscripts.emplace_back(ops::Slice{marked("beginMask") ? std::nullopt : std::optional(begin[at]),
                                               marked("endMask") ? std::nullopt : std::optional(end[at]), strides[at]});
    }
    return ops::copy(std::get<Tensor>(ops::subscript(call.self(), subscripts, {})));
}

Tensor padded(const Call& call) {
    const Tensor x = call.self();
    std::vector<ops::Margins> margins;
    for (const Value& each : itemsOf(call[1].value)) {
        const Index pair = Argument{each, "paddings", &rules}.integers();
        if (pair.size() != 2 || std::ranges::min(pair) < 0)
            fail("paddings must hold pairs of numbers that are not negative");
        margins.push_back({pair[0], pair[1]});
    }
    if (x.rank() == 0 || std::ssize(margins) != x.rank())
        fail("there are {} paddings for a tensor of rank {}", margins.size(), x.rank());
    return ops::pad(x, margins, ops::scalar(call[2].number()));
}

Tensor gathered(const Call& call) {
    const Tensor x = call.self();
    const Tensor indices = tensorOfType(call[1], Scalar::Int32);
    const int axis = call[2].axis(x.rank());
    const std::int64_t batch = call[3].integer();
    if (batch < 0 || batch > std::min(axis, indices.rank()) ||
        !std::equal(x.shape().begin(), x.shape().begin() + batch, indices.shape().begin()))
        fail("the tensor and the indices do not start with the same {} axes", batch);
    ops::requireIndices(indices, 0, x.shape()[axis]);
    // Each batch axis is indexed by its own positions.
    Axes axes = ops::allAxes(static_cast<int>(batch));
    std::vector<Tensor> all;
    for (const int each : axes) {
        Shape shape(indices.rank(), 1);
        shape[each] = x.shape()[each];
        all.push_back(ops::reshape(ops::sequence(Scalar::Int64, shape[each]), shape));
    }
    const Axes front = axes;
    axes.push_back(axis);
    all.push_back(indices);
    const int place = axis - static_cast<int>(batch);
    Axes from = front;
    for (int& each : from)
        each += place;
    return ops::contiguous(ops::moveAxes(ops::Picks::at(x, axes, all, place).gather(), from, front), x.scalar());
}

Tensor joined(const std::vector<Tensor>& parts, const Argument& axis) {
    if (parts.size() == 1)
        return ops::copy(parts.front());
    return ops::concatenate(parts, axis.integer(), parts.empty() ? Scalar::Float32 : parts.front().scalar());
}

void addShapes(const Section& both) {
    both.add("clone(x)", LazyCopy, "A tensor of its own with the same values. No byte is copied.",
             [](Call& call) { return call.self().movedTo(call.self().storage()->lazyClone()); });
    both.add("reshape(x, shape)", View, "The same values in another shape.",
             [](Call& call) { return ops::reshape(call.self(), call[1].integers()); });
    both.under("tf.Tensor").add("flatten(x)", View, "The same values on one axis.", [](Call& call) {
        return ops::reshape(call.self(), {call.self().count()});
    });
    both.add("expandDims(x, axis=0)", View, "With one more axis of length 1.",
             [](Call& call) { return ops::unsqueeze(call.self(), call[1].axis(call.self().rank() + 1)); });
    both.add("squeeze(x, axis=None)", View, "Without axes of length 1.", [](Call& call) {
        const Tensor x = call.self();
        const Axes axes = call[1] ? call[1].axes(x.rank()) : ops::allAxes(x.rank());
        if (call[1] && elementCount(ops::lengthsOf(x.shape(), axes)) != 1)
            fail("only axes of length 1 can be squeezed");
        return ops::squeeze(x, axes);
    });
    both.add("cast(x, dtype)", ViewElseCopy, "The values as another type.", [](Call& call) {
        return call.copied(ops::cast(call.self(), typeOf(call[1])), translatable("the type changes"));
    });
    both.add("transpose(x, perm=None)", Copy, "The axes in another order.", [](Call& call) {
        const Tensor x = call.self();
        return ops::copy(call[1] ? ops::permute(x, call[1].axes(x.rank())) : ops::reverseAxes(x));
    });
    both.add("reverse(x, axis=None)", Copy, "Reversed along axes.", [](Call& call) {
        const Tensor x = call.self();
        return ops::copy(ops::flip(x, call[1] ? call[1].axes(x.rank()) : ops::allAxes(x.rank())));
    });
}

} // namespace

void addArranging(BindingTable& table) {
    const Section both = section(table);
    addShapes(both);
    both.add("slice(x, begin, size=None)", Copy, "A block. A size of −1 reaches the end.", sliced);
    both.add("stridedSlice(x, begin, end, strides=None, beginMask=0, endMask=0, ellipsisMask=0, newAxisMask=0, "
             "shrinkAxisMask=0)",
             Copy, "What slices with steps select.", stridedSlice);
    both.add("tile(x, reps)", Copy, "The whole tensor, repeated.", [](Call& call) {
        if (std::ssize(call[1].integers()) != call.self().rank())
            fail("there must be a number of repeats for each of the {} axes", call.self().rank());
        return ops::tile(call.self(), call[1].integers());
    });
    both.add("pad(x, paddings, constantValue=0)", Copy, "With margins.", padded);
    both.add("gather(x, indices, axis=0, batchDims=0)", Copy, "The slices at these positions.", gathered);
    both.add("oneHot(indices, depth, onValue=1, offValue=0, dtype='int32')", Computed,
             "A last axis that is on at each index.", [](Call& call) {
                 if (call[1].integer() < 2)
                     fail("depth must be at least 2, not {}", call[1].integer());
                 return ops::map(ops::Function::Where, typeOf(call["dtype"]),
                                 {ops::oneHot(tensorOfType(call[0], Scalar::Int32), call[1].integer()),
                                  ops::scalar(call[2].number()), ops::scalar(call[3].number())});
             });
    const Section tf = both.under("tf");
    tf.add("concat(tensors, axis=0)", Copy, "Tensors joined along an axis.",
           [](Call& call) { return joined(call[0].tensors(), call[1]); });
    both.under("tf.Tensor").add("concat(x, others, axis=0)", Copy, "Tensors joined along an axis.", [](Call& call) {
        std::vector parts = call[1].value.is<Sequence>() ? call[1].tensors() : std::vector{call[1].tensor()};
        parts.insert(parts.begin(), call.self());
        return joined(parts, call[2]);
    });
    tf.add("stack(tensors, axis=0)", Copy, "Tensors joined along a new axis.", [](Call& call) {
        const std::vector parts = call[0].tensors();
        const Scalar type = commonType(parts);
        if (std::ranges::count(parts, type, &Tensor::scalar) != std::ssize(parts))
            fail("the tensors must have one type");
        return ops::stack(parts, call[1].integer(), type);
    });
    tf.add("real|imag(input)", Copy, "The real, or imaginary, halves.", [](Call& call) {
        const Tensor pairs = tensorOfType(call[0], Scalar::Complex64);
        return ops::copy(call.binding().name == "real" ? ops::realPart(pairs) : ops::imaginaryPart(pairs));
    });
}

} // namespace loupe::script::tfjs
