#include "engine/formats/torch/tensor_builder.h"

#include "engine/formats/numpy/pickled_array.h"
#include "engine/formats/sparse.h"
#include "engine/formats/torch/quantized.h"
#include "engine/platform/text.h"

namespace loupe {
namespace {

using namespace python;

/// "tensor_v2" for torch._utils._rebuild_tensor_v2, and nothing for a function that is not of that family.
std::string_view rebuildKind(const Value& callable) {
    const std::string_view name = nameOf(callable);
    for (const std::string_view prefix :
         {"torch._utils._rebuild_", "torch._tensor._rebuild_", "torch.tensor._rebuild_"})
        if (name.starts_with(prefix))
            return name.substr(prefix.size());
    return name == "torch.nn.parameter.Parameter" ? "parameter" : "";
}

bool isStrided(std::string_view kind) {
    return kind == "tensor" || kind == "tensor_v2" || kind == "tensor_v3";
}

bool isTrueAt(const Value& arguments, std::size_t position) {
    return position < itemsOf(arguments).size() && isTrue(itemsOf(arguments)[position]);
}

/// None unless these are the arguments that rebuild a DTensor, whose state is a dict, or a pair with one second.
Value localTensorIn(const Value& arguments) {
    const auto items = itemsOf(arguments);
    if (items.size() < 4 || !nameOf(items[1]).ends_with(".DTensor"))
        return {};
    return entryOf(itemsOf(items[3]).size() == 2 ? itemsOf(items[3])[1] : items[3], "_local_tensor");
}

Tensor scalarTensor(const Value& number) {
    const double* real = std::get_if<double>(&number);
    std::string bytes(sizeof(double), '\0');
    store(bytes.data(), real ? *real : static_cast<double>(requireInteger(number, "scale or zero point")));
    return Tensor::over(memorySource(std::move(bytes)), Scalar::Float64, {});
}

class Builder {
public:
    Builder(TensorEntry& entry, const StorageResolver& resolve, int depth)
        : m_entry(&entry), m_resolve(&resolve), m_depth(depth) {}

    void describe(const Value& value) {
        const Object* object = as<Object>(value);
        if (const Persistent* reference = as<Persistent>(value))
            describeStorage((*m_resolve)(*reference));
        else if (object && isPickledArray(value))
            describePickledArray(*m_entry, *object);
        else if (object)
            describeCall(object->callable, object->arguments);
        else
            fail("{} stands where a tensor should", printable(spell(value)));
    }

private:
    void describeCall(const Value& callable, const Value& arguments) {
        constexpr int deepestWrapping = 8; // PyTorch's own go three deep; a pickle can wrap a tensor in itself.
        if (++m_depth > deepestWrapping)
            fail("it is wrapped in too many other tensors");
        const std::string_view kind = rebuildKind(callable);
        if (isStrided(kind))
            describeStrided(arguments, kind == "tensor_v3");
        else if (kind.starts_with("parameter"))
            describeParameter(arguments);
        else if (kind.starts_with("device_tensor_from") || kind == "xla_tensor")
            describe(requireItem(arguments, 0, "data"));
        else if (kind.starts_with("from_type") && !isNone(localTensorIn(arguments)))
            describe(localTensorIn(arguments));
        else if (kind.starts_with("from_type"))
            describeCall(requireItem(arguments, 0, "constructor"), requireItem(arguments, 2, "arguments"));
        else if (kind == "qtensor")
            describeQuantized(arguments);
        else if (kind == "sparse_tensor" || kind == "sparse_csr_tensor")
            describeSparse(requireItem(arguments, 0, "layout"), requireItem(arguments, 1, "data"));
        else if (kind == "meta_tensor_no_storage")
            failWithShape(arguments, 0, translated("it is a meta tensor, which has a shape and no values"));
        else if (kind == "wrapper_subclass")
            failWithShape(arguments, 1,
                          translated("it is a wrapper, whose values are in the tensors listed under its name"));
        else if (kind == "nested_tensor")
            fail("it is a nested tensor, whose rows have different lengths");
        else
            fail("it is made by {}, which is not known", quote(nameOf(callable)));
    }

    void describeParameter(const Value& arguments) {
        describe(requireItem(arguments, 0, "data"));
        m_entry->requiresGrad = isTrueAt(arguments, 1);
    }

    [[noreturn]] void failWithShape(const Value& arguments, std::size_t typePosition, std::string_view reason) {
        m_entry->dtype = TorchType::named(nameOf(requireItem(arguments, typePosition, "type"))).name;
        m_entry->shape = requireIntegers(requireItem(arguments, typePosition + 1, "shape"), "shape");
        fail("{}", reason);
    }

    void describeStorage(const TorchStorage& storage) {
        const Layout whole = Layout::rowMajor({(storage.storage->size() - storage.offset) / storage.type.size}, 1);
        *m_entry = TensorEntry::plain(storage.view(storage.type, storage.layout.value_or(whole)), storage.type.name);
    }

    /// From the arguments that all strided tensors start with: storage, offset, shape and strides.
    Tensor viewOf(const Value& arguments, const std::optional<TorchType>& ownType) {
        Layout layout{requireIntegers(requireItem(arguments, 2, "shape"), "shape"),
                      requireIntegers(requireItem(arguments, 3, "strides"), "strides"),
                      requireInteger(requireItem(arguments, 1, "offset"), "offset")};
        elementCount(layout.shape);
        m_entry->shape = layout.shape;
        const Persistent* reference = as<Persistent>(requireItem(arguments, 0, "storage"));
        if (!reference)
            fail("its storage was pickled in place, not written by torch.save");
        const TorchStorage storage = (*m_resolve)(*reference);
        const TorchType& type = ownType ? *ownType : storage.type;
        m_entry->dtype = type.name;
        return storage.view(type, std::move(layout));
    }

    void describeStrided(const Value& arguments, bool hasOwnType) {
        std::optional<TorchType> type;
        if (hasOwnType)
            type = TorchType::named(nameOf(requireItem(arguments, 6, "type")));
        Tensor tensor = viewOf(arguments, type);
        if (const std::size_t flags = hasOwnType ? 7 : 6; flags < itemsOf(arguments).size()) {
            if (isTrue(entryOf(itemsOf(arguments)[flags], "conj")))
                tensor = tensor.conjugated();
            if (isTrue(entryOf(itemsOf(arguments)[flags], "neg")))
                tensor = tensor.negated();
        }
        *m_entry = TensorEntry::plain(tensor, m_entry->dtype);
        m_entry->requiresGrad = isTrueAt(arguments, 4);
    }

    /// A tensor that another is made of.
    Tensor part(const Value& value) const {
        TensorEntry entry;
        Builder(entry, *m_resolve, m_depth).describe(value);
        if (!entry.values)
            fail("one of its parts has no values");
        return *entry.values;
    }

    void describeQuantized(const Value& arguments) {
        const Tensor stored = viewOf(arguments, std::nullopt);
        const Value scheme = requireItem(arguments, 4, "quantization");
        const Value scale = requireItem(scheme, 1, "scale");
        const Value zero = requireItem(scheme, 2, "zero point");
        *m_entry = TensorEntry::plain(stored, m_entry->dtype);
        const bool isPerTensor = nameOf(requireItem(scheme, 0, "quantization")) == "torch.per_tensor_affine";
        const AffineQuantization quantization =
            isPerTensor ? AffineQuantization{scalarTensor(scale), scalarTensor(zero)}
                        : AffineQuantization{part(scale), part(zero),
                                             static_cast<int>(requireInteger(requireItem(scheme, 3, "axis"), "axis"))};
        m_entry->values = dequantized(stored, quantization);
        m_entry->scheme = isPerTensor ? "PyTorch, per tensor" : "PyTorch, per channel";
        m_entry->parts = {{"codes", stored}, {"scales", quantization.scales}, {"zero points", quantization.zeroPoints}};
    }

    void describeSparse(const Value& layout, const Value& data) {
        const Object* lookUp = as<Object>(layout);
        const std::string_view name = lookUp ? textOf(requireItem(lookUp->arguments, 0, "layout")) : nameOf(layout);
        using enum SparseParts::Kind;
        SparseParts::Kind kind = Coordinates;
        if (name == "torch.sparse_csr" || name == "torch.sparse_bsr")
            kind = CompressedRows;
        else if (name == "torch.sparse_csc" || name == "torch.sparse_bsc")
            kind = CompressedColumns;
        else if (name != "torch.sparse_coo")
            fail("its sparse layout {} is not known", quote(name));

        const std::size_t first = kind == Coordinates ? 0 : 1;
        SparseParts parts{kind, name.starts_with("torch.sparse_b"),
                          requireIntegers(requireItem(data, first + 2, "shape"), "shape"),
                          part(requireItem(data, first + 1, "values")), part(requireItem(data, first, "indices"))};
        if (kind != Coordinates)
            parts.starts = part(requireItem(data, 0, "indices"));
        m_entry->dtype = parts.values.type().name();
        m_entry->shape = parts.shape;
        m_entry->bytes = parts.values.extent().size() + parts.indices.extent().size() +
                         (parts.starts ? parts.starts->extent().size() : 0);
        m_entry->parts = parts.named();
        m_entry->values = densified(std::move(parts));
    }

    TensorEntry* m_entry;
    const StorageResolver* m_resolve;
    int m_depth;
};

} // namespace

bool standsForTensor(const Value& value) {
    // A persistent id may also stand for the class of a module that was saved whole, but never as a value.
    const Object* object = as<Object>(value);
    return as<Persistent>(value) || (object && (!rebuildKind(object->callable).empty() || isPickledArray(value)));
}

bool isDistributed(const Value& tensor) {
    const Object* object = as<Object>(tensor);
    return object && rebuildKind(object->callable).starts_with("from_type") &&
           !isNone(localTensorIn(object->arguments));
}

std::optional<StridedCall> stridedCallOf(const Value& tensor) {
    Object* object = as<Object>(tensor);
    Sequence* arguments = object ? as<Sequence>(object->arguments) : nullptr;
    Value* parameterFlag = nullptr;
    if (arguments && arguments->items.size() > 1 && rebuildKind(object->callable).starts_with("parameter")) {
        parameterFlag = &arguments->items[1];
        object = as<Object>(arguments->items[0]);
        arguments = object ? as<Sequence>(object->arguments) : nullptr;
    }
    if (!arguments)
        return std::nullopt;
    StridedCall call{&object->callable, &object->arguments, parameterFlag};
    if (rebuildKind(object->callable).starts_with("from_type") && arguments->items.size() > 2)
        call = {arguments->items.data(), &arguments->items[2], parameterFlag};
    return isStrided(rebuildKind(*call.callable)) ? std::optional(call) : std::nullopt;
}

Value attributesOf(const Value& tensor) {
    const Object* object = as<Object>(tensor);
    if (!object || isDistributed(tensor))
        return {};
    const std::string_view kind = rebuildKind(object->callable);
    const auto arguments = itemsOf(object->arguments);
    return (kind == "parameter_with_state" || kind.starts_with("from_type")) && arguments.size() > 3 ? arguments[3]
                                                                                                     : Value();
}

void describeTensor(TensorEntry& entry, const Value& value, const StorageResolver& resolve) {
    Builder(entry, resolve, 0).describe(value);
}

} // namespace loupe
