#include "engine/script/binding/tensor_value.h"

#include "engine/ops/host.h"
#include "engine/script/binding/members.h"
#include "engine/script/binding/mixing.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/gradients/grad_fn.h"
#include "engine/script/values/dict.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/sequences.h"

#include <map>

namespace loupe::script {

std::shared_ptr<TensorValue> TensorValue::of(Library library, Tensor tensor) {
    auto made = make<TensorValue>(library, std::move(tensor));
    if (library == Library::Tfjs) {
        ++runtime().state.undisposedTensors;
        runtime().state.undisposedBytes += made->tensor().bytes();
        if (!runtime().tidyScopes.empty())
            runtime().tidyScopes.back().emplace_back(made);
    }
    return made;
}

std::shared_ptr<TensorValue> TensorValue::numpyScalar(Tensor tensor) {
    auto made = of(Library::NumPy, std::move(tensor));
    made->m_isNumpyScalar = true;
    return made;
}

std::shared_ptr<TensorValue> TensorValue::viewOf(TensorValue& source, Library library, Tensor tensor) {
    auto view = of(library, std::move(tensor));
    source.m_wasViewed = true;
    view->m_state.writeable = source.m_state.writeable || library != Library::NumPy;
    if (library != Library::Tfjs) // There, each tensor is disposed by itself.
        view->m_base = source.library() == library && source.m_base.typeName() == source.typeName() ? source.m_base
                                                                                                    : source.self();
    if (library == Library::Torch && source.library() == library) {
        view->m_version = source.version();
        if (!runtime().state.withoutGradients)
            view->m_state.root = (source.root() ? source.root() : &source)->pointer();
        view->m_state.creation = !runtime().state.withoutGradients ? source.m_state.creation
                                 : source.m_state.edge || source.m_state.creation == Creation::Untracked
                                     ? Creation::Untracked
                                     : Creation::UntrackedOfConstant;
    }
    return view;
}

TensorValue* TensorValue::root() const {
    // Assigning to `data` gives either of them other memory.
    return m_state.root && m_state.root->m_state.tensor.storage() == m_state.tensor.storage() ? m_state.root.get()
                                                                                              : nullptr;
}

TensorValue::TensorValue(Library library, Tensor tensor)
    : m_state{std::move(tensor)}, m_library(library),
      m_version(library == Library::Torch ? std::make_shared<Version>() : nullptr) {}

void TensorValue::detach(bool sharesVersion) {
    m_state.root = nullptr;
    m_state.creation = Creation::Plain;
    if (!sharesVersion)
        m_version = std::make_shared<Version>();
}

const Tensor& TensorValue::tensor() const {
    if (m_state.disposed)
        fail("this tensor is disposed");
    return m_state.tensor;
}

const Tensor& TensorValue::writable() const {
    if (m_library == Library::Tfjs || m_isNumpyScalar)
        fail("{}", m_isNumpyScalar ? translated("a NumPy scalar never changes")
                                   : translated("a TensorFlow.js tensor never changes"));
    if (!m_state.writeable)
        fail("this array is read-only; write to a copy of it");
    return tensor();
}

void TensorValue::dispose() {
    if (m_state.disposed)
        return;
    runtime().record(MemoryLog::Effect::Disposed, tensor(), tensor().bytes());
    --runtime().state.undisposedTensors;
    runtime().state.undisposedBytes -= tensor().bytes();
    // Its shape and type can still be asked for, but its memory is let go.
    edit() = {.tensor = ops::broadcastTo(ops::zeros(tensor().scalar(), {}), tensor().shape()), .disposed = true};
}

Value TensorValue::operate(std::string_view method, Values operands) {
    if (std::optional<Value> mixed = mixedOperation(method, operands))
        return *mixed;
    const Binding* binding = bindings().find(typeName(), method);
    if (!binding && m_library == Library::Tfjs)
        fail("a TensorFlow.js tensor has no operators and takes no index; call a method, such as add or slice");
    if (!binding)
        failAs("TypeError", "{} has no operator {}", typeName(), method);
    return binding->invoke({std::move(operands)});
}

std::string_view TensorValue::typeName() const {
    constexpr std::array<std::string_view, 3> names = {"ndarray", "Tensor", "tf.Tensor"};
    return names[static_cast<std::size_t>(m_library)];
}

std::string TensorValue::spelling() const {
    return *stringOf(callMethod(self(), "__repr__"));
}

std::string TensorValue::text() const {
    return m_library == Library::NumPy ? *stringOf(callMethod(self(), "__str__")) : spelling();
}

bool TensorValue::truth() const {
    if (m_library == Library::Tfjs)
        return true;
    if (tensor().count() != 1)
        fail("a tensor of {} elements is neither true nor false; use .any() or .all()", tensor().count());
    return truthOf(valueOf(ops::item(tensor())));
}

std::size_t TensorValue::hash() const {
    if (m_library == Library::NumPy && !m_isNumpyScalar)
        failAs("TypeError", "an array cannot be a key");
    return m_isNumpyScalar ? hashOf(valueOf(ops::item(tensor()))) : Object::hash();
}

std::optional<Value> TensorValue::number() const {
    if (m_library == Library::Tfjs)
        return std::nullopt;
    if (m_library == Library::NumPy && tensor().rank() > 0)
        failAs("TypeError", "an array of shape {} is not one number; index it, or use .item()",
               ops::tupleText(tensor().shape()));
    return valueOf(ops::item(tensor()));
}

std::optional<std::int64_t> TensorValue::length() const {
    return m_library == Library::Tfjs || tensor().rank() == 0 ? std::nullopt : std::optional(tensor().shape().front());
}

void TensorValue::forEach(const Visitor& visit) {
    if (m_library == Library::Torch && length())
        return script::forEach(bindings().find("Tensor", "unbind")->invoke({{self()}}), visit);
    Object::forEach(visit);
}

Value TensorValue::item(const Value& key) {
    return operate("__getitem__", {self(), key});
}

void TensorValue::setItem(const Value& key, const Value& value) {
    operate("__setitem__", {self(), key, value});
}

void TensorValue::declareHeld(ReachableMemory& reachable) const {
    if (!m_state.disposed)
        reachable.add(m_state.tensor);
    reachable.add(Value(m_state.edge.node));
    reachable.add(Value(m_state.grad));
}

std::string TypeValue::spelling() const {
    if (m_library == Library::Torch)
        return fmt::format("torch.{}", nameOf(m_type));
    return m_isClass ? fmt::format("<class 'numpy.{}'>", nameOf(m_type)) : fmt::format("dtype('{}')", nameOf(m_type));
}

std::string TypeValue::text() const {
    return m_library == Library::Torch || m_isClass ? spelling() : std::string(nameOf(m_type));
}

bool TypeValue::equals(const Value& other) const {
    if (const TypeValue* type = other.as<TypeValue>())
        return type->m_library == m_library && type->m_type == m_type;
    return m_library == Library::NumPy && !m_isClass && numpyTypeMeant(other) == m_type;
}

std::optional<Value> TypeValue::field(std::string_view name) const {
    if (name == "name" || name == "__name__")
        return nameOf(m_type);
    if (name == "is_floating_point")
        return classOf(m_type) == TypeClass::Float;
    if (name == "is_complex")
        return classOf(m_type) == TypeClass::Complex;
    if (name == "kind")
        return std::string(1, isUnsigned(m_type) ? 'u' : "bifcU"[static_cast<int>(classOf(m_type))]);
    if (name == "type")
        return make<TypeValue>(m_library, m_type, true);
    return name == "itemsize" ? std::optional<Value>(sizeOf(m_type)) : std::nullopt;
}

Value TypeValue::call(Arguments&& arguments) {
    if (!m_isClass)
        return Object::call({});
    arguments.positional.resize(std::max<std::size_t>(arguments.positional.size(), 1), 0);
    arguments.keywords.emplace_back("dtype", shared_from_this());
    const Value array = bindings().find("np", "array")->invoke(std::move(arguments));
    const Tensor& tensor = array.as<TensorValue>()->tensor();
    return tensor.rank() == 0 ? TensorValue::numpyScalar(tensor) : array;
}

std::optional<Scalar> numpyTypeMeant(const Value& value) {
    if (const TypeValue* type = value.as<TypeValue>())
        return type->library() == Library::NumPy ? std::optional(type->type()) : std::nullopt;
    using enum Scalar;
    static const std::map<std::string_view, Scalar> shortNames = {
        {"int", Int64},      {"float", Float64},  {"complex", Complex128},
        {"double", Float64}, {"i1", Int8},        {"i2", Int16},
        {"i4", Int32},       {"i8", Int64},       {"u1", UInt8},
        {"u2", UInt16},      {"u4", UInt32},      {"u8", UInt64},
        {"f2", Float16},     {"f4", Float32},     {"f8", Float64},
        {"c8", Complex64},   {"c16", Complex128}, {"f", Float32},
        {"d", Float64},      {"i", Int32},        {"?", Bool},
        {"b", Int8},         {"B", UInt8},        {"h", Int16},
        {"l", Int64},        {"e", Float16},      {"F", Complex64},
        {"D", Complex128},   {"single", Float32}};
    std::string_view name = stringOf(value) ? *stringOf(value) : classNameOf(value);
    name.remove_prefix(name.starts_with('<') ? 1 : 0);
    if (const auto found = shortNames.find(name); found != shortNames.end())
        return found->second;
    const auto type = DType::named(name);
    return type ? std::optional(type->scalar()) : std::nullopt;
}

Value valueOf(const Element& element) {
    return std::visit(
        []<typename T>(const T& held) -> Value {
            if constexpr (std::is_same_v<T, std::uint64_t>)
                return std::in_range<std::int64_t>(held) ? Value(static_cast<std::int64_t>(held))
                                                         : Value(static_cast<double>(held));
            else if constexpr (std::is_same_v<T, std::complex<float>>)
                return Complex(held);
            else
                return held;
        },
        element);
}

void addTensors(const Value& value, std::vector<TensorValue*>& tensors) {
    const auto add = [&](const Value& each) {
        if (TensorValue* tensor = each.as<TensorValue>(); tensor && !tensor->state().disposed)
            tensors.push_back(tensor);
    };
    if (!value.object() || value.is<TensorValue>())
        return add(value);
    if (const Sequence* sequence = value.as<Sequence>())
        std::ranges::for_each(sequence->items(), add);
    if (const Record* record = value.as<Record>())
        for (const auto& field : record->fields())
            add(field.second);
}

} // namespace loupe::script
