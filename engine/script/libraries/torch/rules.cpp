#include "engine/ops/host.h"
#include "engine/platform/text.h"
#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/torch/torch.h"
#include "engine/script/values/spelling.h"

namespace loupe::script::torch {
namespace {

Scalar promote(Scalar a, Scalar b) {
    return promoted(a, b, IntegerRule::FollowFloats);
}

Tensor tensorOf(const Value& value) {
    const TensorValue* held = value.as<TensorValue>();
    if (!held || held->library() != Library::Torch)
        failAs("TypeError", "a tensor is needed, not {}; torch.tensor makes one", value.typeName());
    return held->tensor();
}

void storeResult(const Value& out, const Tensor& result) {
    const Tensor target = tensorOf(out);
    requireCastable(result.scalar(), target.scalar());
    if (target.count() == 0 && result.shape() != target.shape()) {
        out.as<TensorValue>()->edit().tensor = ops::copy(result, target.scalar());
        return;
    }
    if (result.shape() != target.shape())
        fail("out has the shape {}, not {}", ops::tupleText(target.shape()), ops::tupleText(result.shape()));
    requireSafeWrite(target, {});
    ops::copyInto(target, result);
}

bool isDense(const Tensor& tensor) {
    Axes axes = ops::allAxes(tensor.rank());
    std::ranges::sort(axes, std::greater(), [&](int axis) { return tensor.layout().strides[axis]; });
    return ops::permute(tensor, axes).isRowMajor();
}

/// Whether `inner` should go outside `outer`, by the first operand that has a say.
std::optional<bool> areMisplaced(const std::vector<Layout>& operands, int inner, int outer) {
    for (const Layout& each : operands) {
        if (each.strides[inner] == 0 || each.strides[outer] == 0)
            continue;
        if (each.strides[inner] != each.strides[outer])
            return each.strides[inner] > each.strides[outer];
        if (each.shape[inner] > each.shape[outer])
            return true;
    }
    return std::nullopt;
}

} // namespace

const Rules rules = {Library::Torch, tensorOf, storeResult};

std::optional<Scalar> typeIn(const Call& call) {
    if (call.has("device"))
        requireCpu(call["device"]);
    return call.has("dtype") ? std::optional(typeOf(call["dtype"])) : std::nullopt;
}

Scalar typeOf(const Argument& argument) {
    const TypeValue* type = argument.value.as<TypeValue>();
    if (!type || type->library() != Library::Torch)
        fail("{} must be a PyTorch type, such as torch.float32", argument.name);
    return type->type();
}

void requireCpu(const Argument& device) {
    if (const std::string name = textOf(device.value); name != "cpu")
        fail("the only device is 'cpu', not {}", quote(name));
}

Scalar commonType(const std::vector<Tensor>& tensors) {
    Scalar type = Scalar::Bool;
    for (const Tensor& tensor : tensors)
        type = promote(type, tensor.scalar());
    return type;
}

Scalar sameType(const std::vector<Tensor>& tensors) {
    for (const Tensor& tensor : tensors)
        if (tensor.scalar() != tensors.front().scalar())
            fail("the tensors must have one type, not {} and {}", tensors.front().type().name(), tensor.type().name());
    return commonType(tensors);
}

Operands::Operands(const Values& values) : type(Scalar::Bool) {
    Scalar ofRankZero = Scalar::Bool;
    TypeClass plain = TypeClass::Bool;
    for (const Value& given : values) {
        const Value value = plainIfScalar(given);
        if (value.isNumber()) {
            tensors.push_back(ops::scalar(numberOf(value)));
            plain = std::max(plain, classOfNumber(value));
            continue;
        }
        const TensorValue* array = value.as<TensorValue>();
        tensors.push_back(array && array->library() == Library::NumPy && runtime().edition == Edition::First
                              ? array->tensor()
                              : tensorOf(value));
        Scalar& common = tensors.back().rank() == 0 ? ofRankZero : type;
        common = promote(common, tensors.back().scalar());
    }
    type = promotedWeakly(type, promotedWeakly(ofRankZero, defaultType(plain, Scalar::Float32)));
}

Value plainIfScalar(const Value& value) {
    const TensorValue* held = value.as<TensorValue>();
    return held && held->isNumpyScalar() ? valueOf(ops::item(held->tensor())) : value;
}

void requireConvertible(const Value& number, Scalar type) {
    const bool wraps = isUnsigned(type) && number.isInteger() && integerOf(number) < 0 && fits(-realOf(number), type);
    if (number.isNumber() && !wraps)
        requireFits(number, type);
}

Tensor fillValue(const Argument& value, Scalar type) {
    const Value number = plainIfScalar(value.value);
    if (!number.isNumber()) {
        if (value.tensor().rank() != 0)
            fail("{} must be a number or a tensor of rank 0", value.name);
        return value.tensor();
    }
    requireConvertible(number, type);
    return ops::scalar(numberOf(number));
}

Tensor requireTorchStrides(Tensor array) {
    for (const std::int64_t stride : array.layout().strides)
        if (stride < 0 || stride % array.type().size() != 0)
            fail("a tensor cannot have a stride of {} bytes; copy the array first", stride);
    if (array.type().byteSwapped())
        fail("a tensor cannot be big-endian; convert the array first");
    return array;
}

ops::AxisOrder orderOfResult(const std::vector<Tensor>& inputs) {
    if (std::ranges::all_of(inputs, [](const Tensor& each) { return each.rank() < 2; }))
        return {};
    const Shape shape = ops::broadcastShapes(inputs);
    if (std::ranges::all_of(inputs, [&](const Tensor& each) { return each.shape() == shape && each.isRowMajor(); }))
        return {};
    std::vector<Layout> layouts;
    layouts.reserve(inputs.size());
    for (const Tensor& input : inputs)
        layouts.push_back(ops::broadcastTo(input, shape).layout());
    ops::AxisOrder inwardsFirst = ops::columnMajorOrder(static_cast<int>(shape.size()));
    for (int next = 1; next < std::ssize(shape); ++next) {
        for (int moving = next, other = next - 1; other >= 0; --other) {
            const auto misplaced = areMisplaced(layouts, inwardsFirst[other], inwardsFirst[moving]);
            if (misplaced == false)
                break;
            if (misplaced)
                std::swap(inwardsFirst[other], inwardsFirst[std::exchange(moving, other)]);
        }
    }
    return {inwardsFirst.rbegin(), inwardsFirst.rend()};
}

void requireSafeWrite(const Tensor& target, const std::vector<Tensor>& inputs) {
    if (target.count() == 0)
        return;
    for (int axis = 0; axis < target.rank(); ++axis)
        if (target.shape()[axis] > 1 && target.layout().strides[axis] == 0)
            fail("several elements of the tensor that is written to lie in one place; clone() it first");
    for (const Tensor& input : inputs) {
        if (input.storage() != target.storage() || input.extent().intersected(target.extent()).empty())
            continue;
        const bool same = input.extent() == target.extent() && input.layout().strides == target.layout().strides;
        if (!same && isDense(input) && isDense(target))
            fail("an input overlaps the tensor that is written to; clone() it first");
    }
}

void requireCastable(Scalar from, Scalar to) {
    if (classOf(from) > classOf(to))
        fail("a result of {} cannot be stored in a tensor of {}", nameOf(from), nameOf(to));
}

ops::Over overOf(const Call& call) {
    ops::Over over{.keepDims = call["keepdim"].flag()};
    const int rank = call.self().rank();
    if (const Axes axes = call["dim"] ? call["dim"].axes(std::max(rank, 1)) : Axes(); !axes.empty() && rank > 0)
        over.axes = axes;
    return over;
}

} // namespace loupe::script::torch
