#include "engine/formats/numpy/pickled_array.h"

#include "engine/formats/numpy/fields.h"
#include "engine/formats/python/spelt_bytes.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"

namespace loupe {
namespace {

using namespace python;

/// NumPy 2 moved these functions from numpy.core to numpy._core.
bool isNumpyFunction(const Value& value, std::string_view name) {
    return nameOf(value).starts_with("numpy.") && nameOf(value).ends_with(name);
}

std::span<const Value> stateOfType(const Value& value) {
    const Object* dtype = as<Object>(value);
    if (!dtype || nameOf(value) != "numpy.dtype")
        fail("its NumPy type is missing");
    if (itemsOf(dtype->state).size() < 6)
        fail("its NumPy type is incomplete");
    return itemsOf(dtype->state);
}

NumpyType typeOf(const Value& value) {
    const auto state = stateOfType(value);
    const Object* dtype = as<Object>(value);
    if (!isNone(state[3]))
        fail("it is a structured NumPy array; loupe.load gives its fields");
    if (const std::string_view added = nameOf(requireItem(dtype->arguments, 0, "NumPy type")); !added.empty())
        return NumpyType::named(added.substr(added.rfind('.') + 1)); // Such as ml_dtypes.bfloat16.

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
    const Object* mutableCopy = nameOf(value).ends_with(".bytearray") ? as<Object>(value) : nullptr;
    if (SourcePtr bytes = bytesIn(mutableCopy ? requireItem(mutableCopy->arguments, 0, "data") : value, size))
        return bytes;
    fail("its data is not in the pickle");
}

/// The state of a type has its sub-array, the names of its fields, and the type and offset of each.
void appendPickledFields(std::vector<Field>& fields, const Value& type, const std::string& name, const Layout& within,
                         int depth) {
    limits::requireNesting(depth);
    limits::requireNameBytes(std::ssize(name));
    limits::requireTensorCount(std::ssize(fields));
    const auto state = stateOfType(type);
    if (!isNone(state[2])) {
        const Value element = requireItem(state[2], 0, "field type");
        const Shape repeats = requireIntegers(requireItem(state[2], 1, "field shape"), "field shape");
        return appendPickledFields(fields, element, name,
                                   within.nested(Layout::rowMajor(repeats, pickledItemSize(element))), depth + 1);
    }
    if (isNone(state[3]))
        return fields.push_back({name, typeOf(type), within});
    if (itemsOf(state[3]).empty())
        fail("its NumPy type has no fields");
    for (const Value& key : itemsOf(state[3])) {
        const Value field = entryOf(state[4], textOf(key));
        Layout placed = within;
        placed.offset = checkedAdd(placed.offset, requireInteger(requireItem(field, 1, "field"), "offset"));
        appendPickledFields(fields, requireItem(field, 0, "field type"), fmt::format("{}.{}", name, textOf(key)),
                            placed, depth + 1);
    }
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

Layout layoutOf(const Parts& parts, std::int64_t itemSize) {
    Layout layout = (parts.fortran ? Layout::columnMajor : Layout::rowMajor)(parts.shape, itemSize, 0);
    if (isNone(parts.axisOrder))
        return layout;
    const Shape axes =
        requireIntegers(parts.axisOrder, "axis order"); // Protocol 5 keeps a transposed array as it lies.
    return layout.permuted({axes.begin(), axes.end()});
}

} // namespace

std::int64_t pickledItemSize(const Value& type) {
    const auto state = stateOfType(type);
    return isNone(state[2]) && isNone(state[3]) ? typeOf(type).size
                                                : checkedSize(requireInteger(state[5], "item size"));
}

bool holdsObjects(const Value& type) {
    const auto state = stateOfType(type);
    constexpr std::int64_t hasObjectFlag = 1;
    return state.size() > 7 && (requireInteger(state[7], "flags") & hasObjectFlag) != 0;
}

std::vector<TensorEntry> fieldsOfPickledArray(const Object& object) {
    const Parts parts = partsOf(object);
    if (isNone(stateOfType(parts.type)[3]))
        return {};
    std::vector<Field> fields;
    appendPickledFields(fields, parts.type, "", {}, 0);
    const std::int64_t itemSize = pickledItemSize(parts.type);
    const Layout layout = layoutOf(parts, itemSize);
    return entriesOf(fields, layout,
                     bytesOf(parts.data, holdsObjects(parts.type) ? 0 : checkedMultiply(layout.count(), itemSize)));
}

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

    const Layout layout = layoutOf(parts, type.size);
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
