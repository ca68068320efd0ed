#include "engine/ops/arrange.h"
#include "engine/script/libraries/numpy/numpy.h"

namespace loupe::script::numpy {
namespace {

using enum Alias;

Value reshaped(Call& call) {
    call["order"].choice({"C", "F", "A"});
    const bool byColumns = letterOf(call["order"], call.self()) == 'F';
    const auto turned = [&](const Tensor& tensor) { return byColumns ? ops::reverseAxes(tensor) : tensor; };
    const Tensor source = turned(call.self());
    Shape shape = ops::resolvedShape(call["shape"].integers(), source.count());
    if (byColumns)
        std::ranges::reverse(shape);
    const bool mustCopy = call["copy"].flag();
    if (const auto view = ops::reshapeView(source, shape); view && !mustCopy)
        return call.give(turned(*view));
    if (call["copy"] && !mustCopy)
        fail("the new shape cannot be written as strides, and copy=False forbids a copy");
    // NumPy copies first and then takes a view, so the result has a base.
    const Value copy =
        call.copied(turned(ops::copy(source)), mustCopy ? translatable("copy=True asks for one")
                                                        : translatable("the new shape cannot be written as strides"));
    TensorValue& base = *copy.as<TensorValue>();
    return TensorValue::viewOf(base, Library::NumPy, turned(ops::reshape(turned(base.tensor()), shape)));
}

/// The array with its axes in the order that its elements are to be taken in.
Tensor inReadingOrder(const Call& call) {
    const Tensor array = call.self();
    return ops::permute(array, letterOf(call[1], array) == 'K' && !array.isRowMajor() ? orderOfResult({array})
                                                                                      : orderOf(call[1], array));
}

Tensor squeezed(const Call& call) {
    Tensor array = call.self();
    if (array.rank() == 0 && call[1].value.isInteger() && call[1].axis(1) == 0)
        return array;
    const Axes axes = call[1] ? call[1].axes(array.rank()) : ops::allAxes(array.rank());
    for (const int axis : axes)
        if (call[1] && array.shape()[axis] != 1)
            fail("axis {} has length {}, not 1", axis, array.shape()[axis]);
    return ops::squeeze(array, axes);
}

Value splitParts(const Call& call) {
    const Tensor array = call.self();
    const int axis = call[2].axis(array.rank());
    const std::int64_t length = array.shape()[axis];
    Integers cuts;
    if (call[1].value.object() && call[1].value.object()->length()) {
        cuts = call[1].integers();
    } else {
        const std::int64_t parts = call[1].integer();
        if (parts <= 0 || (call.binding().name == "split" && length % parts != 0))
            fail("a length of {} cannot be split into {} equal parts", length, parts);
        requireItems(parts);
        for (std::int64_t part = 1; part < parts; ++part)
            cuts.push_back(part * (length / parts) + std::min(part, length % parts));
    }
    cuts.push_back(length);
    Values views;
    for (std::int64_t start = 0; const std::int64_t cut : cuts)
        views.push_back(call.give(ops::slice(array, axis, {std::exchange(start, cut), cut})));
    return make<List>(std::move(views));
}

void addShapes(const Section& np, const Section& array, const Section& both) {
    constexpr std::string_view reshapes = "The elements in another shape: a view if strides can express it.";
    np.add("reshape(a, shape, order='C', *, copy=None)", ViewElseCopy, reshapes, reshaped);
    array.add("reshape(a, *shape, order='C', copy=None)", ViewElseCopy, reshapes, reshaped);
    both.add("ravel(a, order='C')", ViewElseCopy, "The elements on one axis: a view if they are packed.",
             [](Call& call) {
                 const Tensor source = inReadingOrder(call);
                 return call.copied(ops::reshape(ops::contiguous(source, source.scalar()), {source.count()}),
                                    translatable("the elements are not packed in that order"));
             });
    array.add("flatten(a, order='C')", Copy, "A copy on one axis.",
              [](Call& call) { return ops::reshape(ops::copy(inReadingOrder(call)), {call.self().count()}); });
    both.add("squeeze(a, axis=None)", View, "Without axes of length 1.", [](Call& call) {
        const Tensor view = squeezed(call);
        const bool itself = view.rank() == call.self().rank() && call[0].value.typeName() == "ndarray";
        return itself ? call[0].value : call.give(view);
    });
    np.add("expand_dims(a, axis)", View, "With more axes of length 1.", [](Call& call) {
        Tensor view = call.self();
        Axes axes = call[1].axes(view.rank() + static_cast<int>(call[1].integers().size()));
        std::ranges::sort(axes);
        for (const int axis : axes)
            view = ops::unsqueeze(view, axis);
        return view;
    });
    np.add("broadcast_to(array, shape)", View, "A read-only view that repeats elements through strides of 0.",
           [](Call& call) { return readOnly(call.give(ops::broadcastTo(call.self(), call[1].integers()))); });
    np.add("split|array_split(ary, indices_or_sections, axis=0)", View, "Views of consecutive parts.", splitParts);
}

void addAxisOrders(const Section& np, const Section& array, const Section& both) {
    const auto transposed = [](Call& call) {
        const Tensor source = call.self();
        const Values given = call[1].value.is<Tuple>() ? itemsOf(call[1].value) : Values{call[1].value};
        return given.empty() || given.front().isNone() ? ops::reverseAxes(source)
                                                       : ops::permute(source, call[1].axes(source.rank()));
    };
    np.add("transpose(a, axes=None)", View, "The axes in another order.", transposed);
    array.add("transpose(a, *axes)", View, "The axes in another order.", transposed);
    array.add("T", View, "The axes in reverse order.", [](Call& call) { return ops::reverseAxes(call.self()); });
    both.add("swapaxes(a, axis1, axis2)", View, "Two axes exchanged.", [](Call& call) {
        const Tensor source = call.self();
        return ops::swapAxes(source, call[1].axis(source.rank()), call[2].axis(source.rank()));
    });
    np.add("moveaxis(a, source, destination)", View, "Axes moved to other places.", [](Call& call) {
        const Tensor source = call.self();
        return ops::moveAxes(source, call[1].axes(source.rank()), call[2].axes(source.rank()));
    });
    np.add("flip(m, axis=None)", View, "Reversed along axes, through negative strides.", [](Call& call) {
        const Tensor source = call.self();
        const Tensor view = ops::flip(source, call[1] ? call[1].axes(source.rank()) : ops::allAxes(source.rank()));
        return view.rank() == 0 ? scalarOrArray(ops::copy(view)) : call.give(view);
    });
    both.add("diagonal(a, offset=0, axis1=0, axis2=1)", View, "A read-only view of a diagonal.", [](Call& call) {
        const Tensor source = call.self();
        return readOnly(call.give(
            ops::diagonal(source, call[1].integer(), call[2].axis(source.rank()), call[3].axis(source.rank()))));
    });
    np.add("diag(v, k=0)", ViewElseCopy, "A view of a matrix's diagonal, or a new matrix with a vector on it.",
           [](Call& call) {
               const Tensor source = call.self();
               if (source.rank() == 2)
                   return readOnly(call.give(ops::diagonal(source, call[1].integer(), 0, 1)));
               if (source.rank() != 1)
                   fail("the array must have 1 or 2 axes, not {}", source.rank());
               return call.copied(ops::diagonalMatrix(source, call[1].integer()),
                                  translatable("the zeros need memory"));
           });
}

void addTypeViews(const Section& np, const Section& array) {
    array.add("view(a, dtype=None)", View, "The same bytes, also as another type.",
              [](Call& call) { return ops::reinterpret(call.self(), typeIn(call).value_or(call.self().scalar())); });
    const auto part = [](Call& call) {
        const bool real = call.binding().name == "real";
        if (const Value& number = call[0].value; number.is<Complex>())
            return Value(real ? complexOf(number).real() : complexOf(number).imag());
        if (const Value& number = call[0].value; number.isReal())
            return !real               ? (number.is<double>() ? Value(0.0) : Value(std::int64_t{0}))
                   : number.is<bool>() ? Value(integerOf(number))
                                       : number;
        const Tensor source = call.self();
        const bool complex = classOf(source.scalar()) == TypeClass::Complex;
        const TensorValue* held = call[0].value.as<TensorValue>();
        if (real && !complex && held)
            return call[0].value;
        const Tensor half = real ? ops::realPart(source)
                            : complex
                                ? ops::imaginaryPart(source)
                                : ops::zeros(source.scalar(), source.shape(), orderOf({"A", "order", &rules}, source));
        if (held && held->isNumpyScalar())
            return scalarOrArray(ops::copy(half));
        return real || complex ? call.give(half)
                               : readOnly(call.copied(half, translatable("a real array has no imaginary half")));
    };
    np.add("real(val)", View, "The real halves.", part);
    array.add("real", View, "The real halves.", part);
    np.add("imag(val)", ViewElseCopy, "The imaginary halves, or zeros for a real array.", part);
    array.add("imag", ViewElseCopy, "The imaginary halves, or zeros for a real array.", part);
}

void addStrideTricks(const Section& tricks) {
    tricks.add("as_strided(x, shape=None, strides=None, *, writeable=True)", View,
               "Any shape and strides that stay inside the storage.", [](Call& call) {
                   const Tensor source = call.self();
                   Layout layout = source.layout();
                   if (call[1])
                       layout.shape = call[1].integers();
                   if (call[2])
                       layout.strides = call[2].integers();
                   else if (source.isRowMajor())
                       layout = Layout::rowMajor(layout.shape, source.type().size(), layout.offset);
                   if (layout.shape.size() != layout.strides.size())
                       fail("{} axes cannot have {} strides", layout.shape.size(), layout.strides.size());
                   const Value view = call.give(source.viewAs(std::move(layout)));
                   return call["writeable"].flag() ? view : readOnly(view);
               });
    tricks.add("sliding_window_view(x, window_shape, axis=None, *, writeable=False)", View,
               "Every window of that shape, through overlapping strides.", [](Call& call) {
                   Tensor windows = call.self();
                   const int rank = windows.rank();
                   const Shape sizes = call[1].integers();
                   const Axes all = ops::allAxes(rank);
                   const Index axes = call[2] ? call[2].integers() : Index(all.begin(), all.end());
                   if (sizes.size() != axes.size())
                       fail("a window of {} axes cannot slide along {}", sizes.size(), axes.size());
                   for (std::size_t at = 0; at < axes.size(); ++at)
                       windows = ops::slidingWindows(windows, ops::axisOf(axes[at], rank), sizes[at], 1);
                   const Value view = call.give(windows);
                   return call["writeable"].flag() ? view : readOnly(view);
               });
}

} // namespace

void addViews(BindingTable& table) {
    const Section np = section(table);
    addShapes(np, np.under("ndarray"), np.under("np ndarray"));
    addAxisOrders(np, np.under("ndarray"), np.under("np ndarray"));
    addTypeViews(np, np.under("ndarray"));
    addStrideTricks(np.under("np.lib.stride_tricks"));
}

} // namespace loupe::script::numpy
