#include "engine/ops/dispatcher.h"
#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/tfjs/tfjs.h"
#include "engine/script/libraries/tfjs/typed_array.h"
#include "engine/script/values/javascript.h"

namespace loupe::script::tfjs {
namespace {

/// By class.
constexpr std::array types = {Scalar::Bool, Scalar::Int32, Scalar::Float32, Scalar::Complex64};

Scalar nearestType(Scalar type) {
    kernel::computeType(type);
    return types[static_cast<std::size_t>(classOf(type))];
}

} // namespace

const Rules rules = {Library::Tfjs, [](const Value& value) { return tensorOf(value, {}); }, nullptr};

Tensor tensorOf(const Value& value, std::optional<Scalar> type) {
    const TensorValue* held = value.as<TensorValue>();
    if (held && held->library() == Library::Tfjs)
        return held->tensor();
    if (const TypedArray* array = value.as<TypedArray>(); array || held) {
        const Tensor& source = array ? array->values() : held->tensor();
        const Scalar wanted = type.value_or(nearestType(source.scalar()));
        // A large tensor of another library is not copied for each op that takes it.
        return held && wanted == source.scalar() && source.isRowMajor() ? source.lazyClone()
                                                                        : ops::copy(source, wanted);
    }
    const Nested data(value);
    if (data.plainClass() == TypeClass::Complex)
        fail("complex numbers are made with tf.complex");
    return data.tensor(type.value_or(data.plainClass() == TypeClass::Bool ? Scalar::Bool : Scalar::Float32));
}

Tensor tensorOfType(const Argument& argument, Scalar type) {
    Tensor tensor = tensorOf(argument.value, type);
    if (tensor.scalar() != type)
        fail("{} must be {}, not {}", argument.name, nameOf(type), tensor.type().name());
    return tensor;
}

Scalar typeOf(const Argument& name) {
    return types[name.choice<std::size_t>({"bool", "int32", "float32", "complex64"})];
}

Scalar commonType(const std::vector<Tensor>& tensors) {
    Scalar type = Scalar::Bool;
    for (const Tensor& tensor : tensors)
        type = std::max(type, tensor.scalar());
    return type;
}

Tensor snapshotOf(const Tensor& tensor) {
    const Tensor flat = ops::reshape(ops::contiguous(tensor, tensor.scalar()), {tensor.count()}).lazyClone();
    flat.storage()->onHost(flat.extent(), ops::currentJob()); // In one download, and not one for each element.
    return flat.scalar() == Scalar::Bool        ? ops::reinterpret(flat, Scalar::UInt8)
           : flat.scalar() == Scalar::Complex64 ? ops::reinterpret(flat, Scalar::Float32)
                                                : flat;
}

Value numberOf(const Element& element) {
    const Value value = valueOf(element);
    if (value.isInteger())
        return integerOf(value);
    return runtime().language == Language::JavaScript ? javascript::number(realOf(value)) : value;
}

} // namespace loupe::script::tfjs
