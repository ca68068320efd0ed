#include "engine/formats/numpy/pickled_array.h"

#include "engine/formats/numpy/numpy_type.h"
#include "engine/formats/python/latin1_source.h"
#include "engine/platform/checked.h"

namespace loupe {
namespace {

using namespace python;

/// NumPy 2 moved these functions from numpy.core to numpy._core.
bool isNumpyFunction(const Value& value, std::string_view name) {
    return nameOf(value).starts_with("numpy.") && nameOf(value).ends_with(name);
}

NumpyType typeOf(const Value& value) {
    const Object* dtype = as<Object>(value);
    if (!dtype || nameOf(value) != "numpy.dtype")
        fail("its NumPy type is missing");
    const auto state = itemsOf(dtype->state);
    if (state.size() < 6)
        fail("its NumPy type is incomplete");
    if (!isNone(state[3]))
        fail("it is a structured NumPy array inside a pickle; save it with np.save to see its fields");

    std::string code = fmt::format("{}{}", textOf(state[1]), textOf(requireItem(dtype->arguments, 0, "NumPy type")));
    if (state.size() > 8 && itemsOf(state[8]).size() == 2) { // A time: (metadata, (unit, multiple, …))
        const Value scale = itemsOf(state[8])[1];
        const Value unit = requireItem(scale, 0, "time unit");
        const Object* encoded = as<Object>(unit);
        const std::string_view name = textOf(encoded ? requireItem(encoded->arguments, 0, "time unit") : unit);
        const std::int64_t multiple = requireInteger(requireItem(scale, 1, "time unit"), "time unit");
        if (name != "generic")
            code += fmt::format("[{}{}]", multiple == 1 ? "" : std::to_string(multiple), name);
    }
    return NumpyType(code);
}

SourcePtr bytesOf(const Value& value, std::int64_t size) {
    if (size == 0)
        return memorySource({});
    if (const Text* text = as<Text>(value))
        return subSource(text->source(), 0, size);
    if (const Object* encoded = as<Object>(value); encoded && nameOf(value) == "_codecs.encode")
        if (const Text* text = as<Text>(requireItem(encoded->arguments, 0, "data")))
            return latin1Source(text->source(), size);
    fail("its data is not in the pickle");
}

struct Parts {
    Value type;
    Value data;
    Shape shape;
    bool fortran = false;
    Value axisOrder;
};

Parts partsOf(const Object& object) {
    const Value& arguments = object.arguments;
    if (isPickledScalar(object.callable))
        return {requireItem(arguments, 0, "type"), requireItem(arguments, 1, "data")};
    if (isNumpyFunction(object.callable, "._frombuffer"))
        return {requireItem(arguments, 1, "type"), requireItem(arguments, 0, "data"),
                requireIntegers(requireItem(arguments, 2, "shape"), "shape"),
                textOf(requireItem(arguments, 3, "order")) == "F",
                itemsOf(arguments).size() > 4 ? itemsOf(arguments)[4] : Value()};
    return {requireItem(object.state, 2, "type"), requireItem(object.state, 4, "data"),
            requireIntegers(requireItem(object.state, 1, "shape"), "shape"),
            isTrue(requireItem(object.state, 3, "order"))};
}

} // namespace

bool isPickledArray(const Value& value) {
    return isNumpyFunction(value, ".multiarray._reconstruct") || isNumpyFunction(value, "._frombuffer") ||
           isMaskedArray(value);
}

bool isMaskedArray(const Value& value) {
    return isNumpyFunction(value, "._mareconstruct");
}

bool isPickledScalar(const Value& value) {
    return isNumpyFunction(value, ".multiarray.scalar");
}

void describePickledArray(TensorEntry& entry, const Object& object) {
    const Parts parts = partsOf(object);
    entry.shape = parts.shape;
    const NumpyType type = typeOf(parts.type);
    entry.dtype = type.name;
    const DType decodable = type.decodable();

    Layout layout = (parts.fortran ? Layout::columnMajor : Layout::rowMajor)(parts.shape, type.size, 0);
    if (!isNone(parts.axisOrder)) { // Protocol 5 keeps a transposed array as it lies in memory.
        const Shape axes = requireIntegers(parts.axisOrder, "axis order");
        layout = layout.permuted({axes.begin(), axes.end()});
    }
    const SourcePtr data = bytesOf(parts.data, checkedMultiply(layout.count(), type.size));
    entry = TensorEntry::plain(Tensor(decodable, layout, std::make_shared<Storage>(Buffer(data))), type.name);
}

void describePickledMask(TensorEntry& entry, const Object& object) {
    const Parts parts = partsOf(object);
    const Layout layout = (parts.fortran ? Layout::columnMajor : Layout::rowMajor)(parts.shape, 1, 0);
    typeOf(parts.type); // It throws for a structured array, which has a flag for each field.
    const SourcePtr flags = bytesOf(requireItem(object.state, 5, "mask"), layout.count());
    entry = TensorEntry::plain(Tensor(Scalar::Bool, layout, std::make_shared<Storage>(Buffer(flags))));
}

} // namespace loupe
