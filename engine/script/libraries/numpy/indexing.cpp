#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/common/subscripts.h"
#include "engine/script/libraries/numpy/numpy.h"

namespace loupe::script::numpy {
namespace {

using enum Alias;

ops::Selection selected(const Tensor& array, const Subscripts& key) {
    return ops::subscript(array, key.items, {.integersJoinTensors = true, .newAxesHaveNoStride = true});
}

/// The axes of the indices lie outermost, wherever they stand, and the others keep the order that they had.
Tensor gathered(const ops::Picks& picks) {
    const Axes& indexed = picks.indexedAxes();
    Axes others = ops::otherAxes(indexed, static_cast<int>(picks.shape().size()));
    std::ranges::stable_sort(others, std::greater(), [&](int axis) { return std::abs(picks.strideOf(axis)); });
    ops::AxisOrder order = indexed;
    if (elementCount(ops::lengthsOf(picks.shape(), others)) == 1) { // Then they follow the indices' own layout.
        std::vector<Layout> layouts;
        for (const Tensor& index : picks.indices())
            layouts.push_back(index.layout().expanded(picks.shape()));
        order = commonOrder(layouts);
        order.removeIf([&](int axis) { return std::ranges::count(indexed, axis) == 0; });
    }
    order.insert(order.end(), others.begin(), others.end());
    return picks.gather(order);
}

Value getItem(Call& call) {
    const Subscripts key(call[1].value);
    const ops::Selection selection = selected(call.self(), key);
    const auto* view = std::get_if<Tensor>(&selection);
    const Tensor result = view ? *view : gathered(std::get<ops::Picks>(selection));
    const auto isEllipsis = [](const ops::Subscript& each) { return std::holds_alternative<ops::Ellipsis>(each); };
    if (result.rank() > 0 || std::ranges::any_of(key.items, isEllipsis))
        return call.copied(result, key.reason);
    call.copied(result, translatable("one element is read as a scalar"));
    return scalarOrArray(ops::copy(result));
}

void setItem(Call& call) {
    const Tensor& array = call[0].tensorValue().writable();
    const ops::Selection selection = selected(array, Subscripts(call[1].value));
    ops::assign(selection, arrayOf(call[2].value, array.scalar()));
    call.wrote(bytesOf(selection, array));
}

void addAt(Call& call) {
    const Tensor& array = call[0].tensorValue().writable();
    const Tensor values = call[2].tensor();
    // The sums are made in a wider copy, if the array's own type is not computed in.
    const bool direct = array.scalar() == kernel::computeType(array.scalar()) && array.scalar() != Scalar::Bool;
    const Tensor sums = direct ? array : ops::copy(array, isInexact(array.scalar()) ? Scalar::Float64 : Scalar::Int64);
    const ops::Selection selection = selected(sums, Subscripts(call[1].value));
    if (const auto* view = std::get_if<Tensor>(&selection))
        ops::mapInto(*view, ops::Function::Add, commonType({*view, values}), {*view, values});
    else
        std::get<ops::Picks>(selection).scatter(values, true);
    ops::copyInto(array, sums);
    call.wrote(bytesOf(selection, array));
}

Tensor take(const Call& call) {
    const auto [array, axis] = Lines(call);
    Tensor indices = arrayOf(call[1].value, Scalar::Int64);
    const Tensor length = ops::scalar(array.shape()[axis]);
    const std::string_view mode = call["mode"].choice({"raise", "wrap", "clip"});
    if (mode == "wrap")
        indices = ops::map(ops::Function::Modulo, Scalar::Int64, {indices, length});
    if (mode == "clip")
        indices =
            ops::map(ops::Function::Minimum, Scalar::Int64,
                     {ops::map(ops::Function::Relu, Scalar::Int64, {indices}), ops::scalar(array.shape()[axis] - 1)});
    return ops::Picks::slices(array, axis, indices).gather();
}

Tensor takeAlongAxis(const Call& call) {
    const auto [array, axis] = Lines(call);
    const Tensor indices = call[1].tensor();
    if (const int rank = call["axis"] ? call.self().rank() : 1; indices.rank() != rank || rank == 0)
        fail("the indices have {} axes, but the array has {}", indices.rank(), rank);
    std::vector<Tensor> grid;
    for (int each = 0; each < array.rank(); ++each) {
        Shape line(array.rank(), 1);
        line[each] = array.shape()[each];
        grid.push_back(each == axis ? indices : ops::reshape(ops::sequence(Scalar::Int64, line[each]), line));
    }
    return gathered(ops::Picks::at(array, ops::allAxes(array.rank()), grid, 0));
}

Value nonzero(const Call& call) {
    if (call.self().rank() == 0)
        fail("an array of rank 0 has no positions");
    const Tensor rows = ops::inOrder(ops::nonzero(call.self()), {1, 0});
    Values positions;
    for (int axis = 0; axis < rows.shape().front(); ++axis)
        positions.push_back(call.give(ops::select(rows, 0, axis)));
    return make<Tuple>(std::move(positions));
}

} // namespace

void addIndexing(BindingTable& table) {
    const Section np = section(table);
    const Section array = np.under("ndarray");
    const Section both = np.under("np ndarray");
    array.add("__getitem__(a, index)", ViewElseCopy, "Integers and slices give a view. Lists, masks and arrays copy.",
              getItem);
    array.add("__setitem__(a, index, values)", InPlace, "Writes to what the index selects.", setItem);
    array.add("fill(a, value)", InPlace, "Sets every element.", [](Call& call) {
        const Tensor& target = call[0].tensorValue().writable();
        ops::copyInto(target, ops::reshape(arrayOf(call[1].value, target.scalar()), {}));
    });
    np.add("copyto(dst, src, casting='same_kind')", InPlace, "Writes one array's values into another.", [](Call& call) {
        const Tensor& target = call[0].tensorValue().writable();
        const Operands pair({call[0].value, call[1].value});
        if (call[2].choice({"same_kind", "unsafe"}) == "same_kind")
            requireCastable(call[1].value.isNumber() ? pair.type : pair.tensors[1].scalar(), target.scalar());
        if (call[1].value.isInteger())
            requireFits(call[1].value, target.scalar());
        ops::assign(target, pair.tensors[1]);
    });
    np.under("np.add").add("at(a, indices, b)", InPlace, "Adds at each index, as often as it occurs.", addAt);
    both.add("take(a, indices, axis=None, out=None, mode='raise')", Computed, "The slices at these positions.", take);
    np.add("take_along_axis(arr, indices, axis=-1)", Computed, "One element for each index, on its own line.",
           takeAlongAxis);
    both.add("nonzero(a)", Computed, "The positions of what is not zero: an array for each axis.", nonzero);
    np.add("where(condition, x=None, y=None)", Created, "From x where the condition holds, and else from y.",
           [](Call& call) {
               if (!call[1] && !call[2])
                   return nonzero(call);
               const Operands pair({call[1].value, call[2].value});
               for (const int side : {1, 2})
                   if (call[side].value.isInteger())
                       requireFits(call[side].value, pair.type);
               const std::vector inputs = {ops::cast(call.self(), Scalar::Bool), pair.tensors[0], pair.tensors[1]};
               return call.give(ops::map(ops::Function::Where, pair.type, inputs, orderOfResult(inputs)));
           });
}

} // namespace loupe::script::numpy
