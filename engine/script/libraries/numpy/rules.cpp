#include "engine/ops/elementwise.h"
#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/numpy/numpy.h"
#include "engine/script/values/spelling.h"

namespace loupe::script::numpy {
namespace {

Scalar promote(Scalar a, Scalar b) {
    return promoted(a, b, IntegerRule::WidenFloats);
}

void storeResult(const Value& out, const Tensor& result) {
    const Tensor& target = Argument{out, "out", &rules}.tensorValue().writable();
    requireCastable(result.scalar(), target.scalar());
    if (result.shape() != target.shape())
        fail("out has the shape {}, not {}", ops::tupleText(target.shape()), ops::tupleText(result.shape()));
    ops::copyInto(target, result);
}

/// Whether the operands that step along both axes want `axis` inside `other`. Empty if none of them has a say.
std::optional<bool> goesInside(const std::vector<Layout>& operands, int axis, int other) {
    std::optional<bool> verdict;
    for (const Layout& each : operands) {
        const auto step = [&](int along) { return each.shape[along] == 1 ? 0 : std::abs(each.strides[along]); };
        if (step(axis) != 0 && step(other) != 0)
            verdict = verdict.value_or(true) && step(axis) < step(other);
    }
    return verdict;
}

} // namespace

const Rules rules = {Library::NumPy, [](const Value& value) { return arrayOf(value, {}); }, storeResult};

Tensor arrayOf(const Value& value, std::optional<Scalar> type) {
    if (const TensorValue* held = value.as<TensorValue>()) {
        const bool neverChanges = held->isNumpyScalar() || held->library() == Library::Tfjs;
        return neverChanges ? held->tensor().lazyClone() : held->tensor();
    }
    const Nested data(value);
    if (type) {
        data.check(requireFits, *type);
        return data.tensor(*type);
    }
    if (const auto plain = data.plainClass())
        type = defaultType(*plain, Scalar::Float64);
    for (const Scalar each : data.tensorTypes())
        type = promote(type.value_or(each), each);
    return data.tensor(type.value_or(Scalar::Float64));
}

std::optional<Scalar> typeIn(const Call& call) {
    if (!call.has("dtype"))
        return std::nullopt;
    const auto type = numpyTypeMeant(call["dtype"].value);
    if (!type)
        fail("{} is not a NumPy dtype", spellingOf(call["dtype"].value));
    return type;
}

Scalar commonType(const std::vector<Tensor>& arrays) {
    Scalar type = Scalar::Bool;
    for (const Tensor& array : arrays)
        type = promote(type, array.scalar());
    return type;
}

Operands::Operands(const Values& values) : type(Scalar::Bool) {
    TypeClass plain = TypeClass::Bool;
    tensors.reserve(values.size());
    for (const Value& value : values) {
        tensors.push_back(value.isNumber() ? ops::scalar(numberOf(value)) : arrayOf(value, {}));
        if (value.isNumber())
            plain = std::max(plain, classOfNumber(value));
        else
            type = promote(type, tensors.back().scalar());
    }
    type = promotedWeakly(type, defaultType(plain, Scalar::Float64));
}

void requireCastable(Scalar from, Scalar to) {
    const bool losesSign = isUnsigned(to) && from != Scalar::Bool && !isUnsigned(from);
    if (classOf(from) > classOf(to) || losesSign)
        fail("a result of {} cannot be stored in an array of {}", nameOf(from), nameOf(to));
}

bool isColumnMajor(const Tensor& tensor) {
    return ops::reverseAxes(tensor).isRowMajor();
}

ops::AxisOrder orderLike(const Tensor& model) {
    ops::AxisOrder order = ops::allAxes(model.rank());
    if (model.isRowMajor())
        return order;
    if (isColumnMajor(model))
        return ops::columnMajorOrder(model.rank());
    std::ranges::stable_sort(order, std::greater(), [&](int axis) { return std::abs(model.layout().strides[axis]); });
    return order;
}

ops::AxisOrder orderOfResult(const std::vector<Tensor>& inputs) {
    if (std::ranges::all_of(inputs, &Tensor::isRowMajor))
        return {};
    const Shape shape = ops::broadcastShapes(inputs);
    std::vector<Layout> layouts;
    layouts.reserve(inputs.size());
    for (const Tensor& input : inputs)
        layouts.push_back(input.layout().expanded(shape));
    return commonOrder(layouts);
}

ops::AxisOrder commonOrder(const std::vector<Layout>& layouts) {
    // From the last axis to the first, each sinks inwards until an operand objects.
    ops::AxisOrder order;
    for (int axis = layouts.front().rank() - 1; axis >= 0; --axis) {
        auto place = order.begin();
        for (auto other = order.begin(); other != order.end(); ++other) {
            const auto inside = goesInside(layouts, axis, *other);
            if (inside == false)
                break;
            place = inside ? other + 1 : place;
        }
        order.insert(place, axis);
    }
    return order;
}

char letterOf(const Argument& order, const Tensor& model) {
    const char letter = order ? order.choice({"C", "F", "A", "K"}).front() : 'K';
    return letter != 'A' ? letter : isColumnMajor(model) && !model.isRowMajor() ? 'F' : 'C';
}

ops::AxisOrder orderOf(const Argument& order, const Tensor& model) {
    const char letter = letterOf(order, model);
    return letter == 'K'   ? orderLike(model)
           : letter == 'F' ? ops::columnMajorOrder(model.rank())
                           : ops::allAxes(model.rank());
}

Lines::Lines(const Call& call)
    : tensor(call.self()), axis(call["axis"] ? call["axis"].axis(std::max(tensor.rank(), 1)) : 0) {
    if (!call["axis"] || tensor.rank() == 0)
        tensor = ops::reshape(tensor, {tensor.count()});
}

Value scalarOrArray(Tensor tensor) {
    return tensor.rank() == 0 ? TensorValue::numpyScalar(std::move(tensor))
                              : TensorValue::of(Library::NumPy, std::move(tensor));
}

Value readOnly(Value array) {
    array.as<TensorValue>()->edit().writeable = false;
    return array;
}

} // namespace loupe::script::numpy
