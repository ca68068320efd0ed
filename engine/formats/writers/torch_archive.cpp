#include "engine/formats/writers/torch_archive.h"

#include "engine/formats/python/pickler.h"

namespace loupe {
namespace {

using python::as;
using python::Value;

/// Empty for the newer types, which are saved on a storage of plain bytes.
std::string_view storageClassOf(Scalar type) {
    using enum Scalar;
    static const std::map<Scalar, std::string_view> classes = {{Bool, "Bool"},
                                                               {Int8, "Char"},
                                                               {Int16, "Short"},
                                                               {Int32, "Int"},
                                                               {Int64, "Long"},
                                                               {UInt8, "Byte"},
                                                               {Float16, "Half"},
                                                               {BFloat16, "BFloat16"},
                                                               {Float32, "Float"},
                                                               {Float64, "Double"},
                                                               {Complex64, "ComplexFloat"},
                                                               {Complex128, "ComplexDouble"}};
    const auto found = classes.find(type);
    return found == classes.end() ? "" : found->second;
}

/// The class, if the reference is one of those that old files have for the classes of modules, with their source.
std::optional<Value> moduleClassOf(const Value& reference) {
    const auto id = python::itemsOf(as<python::Persistent>(reference)->id);
    return id.size() > 1 && python::textOf(id[0]) == "module" ? std::optional(id[1]) : std::nullopt;
}

} // namespace

bool canCarryOver(const Value& reference, const std::unordered_map<Value, TorchStorage>& original) {
    if (const std::optional<Value> moduleClass = moduleClassOf(reference))
        return as<python::Global>(*moduleClass) != nullptr;
    const auto id = python::itemsOf(as<python::Persistent>(reference)->id);
    const auto found = original.find(reference);
    return found != original.end() && !found->second.bigEndian && id.size() >= 5 &&
           (id.size() == 5 || python::isNone(id[5]));
}

Value TorchArchive::tupleOf(const Shape& numbers, std::int64_t unit) {
    std::vector<Value> items;
    items.reserve(numbers.size());
    for (const std::int64_t number : numbers)
        items.emplace_back(number / unit);
    return tuple(std::move(items));
}

Value TorchArchive::global(const std::string& name) {
    Value& known = m_globals[name];
    if (python::isNone(known))
        known = m_heap.make(python::Global{name});
    return known;
}

Value TorchArchive::keyOfNewRecord(const Tensor& contents) {
    const std::string key = std::to_string(m_members.size());
    m_members.push_back({"archive/data/" + key, Content("", contents, *m_job)});
    return text(key);
}

Value TorchArchive::keyOfStorage(const Tensor& view) {
    Value& key = m_keys[{view.storage().get(), view.scalar()}];
    const std::int64_t size = view.type().size();
    if (python::isNone(key))
        key = keyOfNewRecord(view.viewAs(Layout::rowMajor({view.storage()->size() / size}, size)));
    return key;
}

python::Object* TorchArchive::callFor(const Tensor& tensor, bool requiresGrad, const Value& device) {
    if (!canWrite(WrittenFormat::Pytorch, tensor.scalar()))
        fail("PyTorch has no tensors of text or of times; use .npz");
    const std::int64_t size = tensor.type().size();
    const bool isKept = tensor.isPlain() && liesInWholeElements(tensor);
    const Layout layout = isKept ? tensor.layout() : Layout::rowMajor(tensor.shape(), size);
    const std::int64_t count = isKept ? tensor.storage()->size() / size : tensor.count();
    const std::string_view typed = storageClassOf(tensor.scalar());
    const Value id =
        tuple({text("storage"),
               global(typed.empty() ? "torch.storage.UntypedStorage" : fmt::format("torch.{}Storage", typed)),
               isKept ? keyOfStorage(tensor) : keyOfNewRecord(tensor), device, typed.empty() ? count * size : count});
    std::vector<Value> arguments = {m_heap.make(python::Persistent{id}),
                                    layout.offset / size,
                                    tupleOf(layout.shape, 1),
                                    tupleOf(layout.strides, size),
                                    requiresGrad && isInexact(tensor.scalar()),
                                    m_heap.make(python::Object{global("collections.OrderedDict"), tuple({})})};
    if (typed.empty())
        arguments.push_back(global(fmt::format("torch.{}", tensor.type().name())));
    return m_heap.make(python::Object{global(fmt::format("torch._utils._rebuild_tensor_v{}", typed.empty() ? 3 : 2)),
                                      tuple(std::move(arguments))});
}

Value TorchArchive::valueOf(const SavedValue& saved) {
    return std::visit(
        [&]<typename T>(const T& held) -> Value {
            if constexpr (std::is_same_v<T, std::string>) {
                return text(held);
            } else if constexpr (std::is_same_v<T, Tensor>) {
                return callFor(held, saved.requiresGrad, text("cpu"));
            } else if constexpr (std::is_same_v<T, SavedValue::Sequence>) {
                python::Sequence* sequence = m_heap.make(python::Sequence{.isTuple = held.isTuple});
                for (const SavedValue& item : held.items)
                    sequence->items.push_back(valueOf(item));
                return sequence;
            } else if constexpr (std::is_same_v<T, SavedValue::Dict>) {
                python::Object* dict = m_heap.make(python::Object());
                for (std::size_t at = 0; at < held.keys.size(); ++at)
                    dict->entries.emplace_back(valueOf(held.keys[at]), valueOf(held.values[at]));
                return dict;
            } else {
                return held;
            }
        },
        saved.held);
}

void TorchArchive::replace(const StridedCall& call, const Tensor& tensor) {
    const auto before = python::itemsOf(*call.arguments);
    const auto id = python::itemsOf(as<python::Persistent>(before[0])->id);
    const python::Object* made =
        callFor(tensor, before.size() > 4 && python::isTrue(before[4]), id.size() > 3 ? id[3] : text("cpu"));
    *call.callable = made->callable;
    *call.arguments = made->arguments;
    if (call.parameterRequiresGrad && !isInexact(tensor.scalar()))
        *call.parameterRequiresGrad = false;
}

std::vector<ZipMember> TorchArchive::members(const Value& root,
                                             const std::unordered_map<Value, TorchStorage>& original) {
    const auto standIn = [&](const Value& reference) -> Value {
        if (const std::optional<Value> moduleClass = moduleClassOf(reference))
            return *moduleClass;
        const auto found = original.find(reference);
        if (found == original.end())
            return reference;
        const auto id = python::itemsOf(as<python::Persistent>(reference)->id);
        const Tensor bytes(Scalar::UInt8, Layout::rowMajor({0}, 1), found->second.storage);
        return m_heap.make(python::Persistent{tuple({id[0], id[1], keyOfStorage(bytes), id[3], id[4]})});
    };
    const SourcePtr pickle = python::pickled(root, standIn, *m_job);
    m_members.insert(m_members.begin(),
                     {"archive/data.pkl", Content("", Tensor::over(pickle, Scalar::UInt8, {pickle->size()}), *m_job)});
    m_members.push_back({"archive/byteorder", Content("little")});
    m_members.push_back({"archive/version", Content("3\n")});
    return std::move(m_members);
}

} // namespace loupe
