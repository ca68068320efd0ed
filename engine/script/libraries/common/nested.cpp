#include "engine/script/libraries/common/nested.h"

#include "engine/ops/elementwise.h"
#include "engine/ops/host.h"
#include "engine/platform/limits.h"
#include "engine/script/values/spelling.h"

#include <cmath>

namespace loupe::script {
namespace {

/// Empty for what is no list of any kind.
std::optional<std::int64_t> listLength(const Value& value) {
    if (!value.object() || value.is<TensorValue>() || stringOf(value) || value.typeName() == "dict")
        return std::nullopt;
    return value.object()->length();
}

template <typename T, typename Convert>
Tensor hostTensor(Scalar type, const Values& numbers, const Convert& convert) {
    std::vector<T> exact(numbers.size());
    std::ranges::transform(numbers, exact.begin(), convert);
    return ops::fromHost(type, {std::ssize(exact)}, std::as_bytes(std::span(exact)));
}

} // namespace

Nested::Nested(const Value& data) {
    Value first = data;
    while (const auto length = listLength(first)) {
        m_shape.push_back(*length);
        limits::requireRank(std::ssize(m_shape));
        first = *length > 0 ? first.object()->item(0) : Value();
    }
    requireItems(elementCount(m_shape));
    if (const TensorValue* tensor = first.as<TensorValue>())
        m_shape.insert(m_shape.end(), tensor->tensor().shape().begin(), tensor->tensor().shape().end());
    add(data, 0);
}

void Nested::add(const Value& data, std::size_t depth) {
    const auto failRagged = [&] {
        fail("the lists are ragged: their first items have the shape {}, and others do not", ops::tupleText(m_shape));
    };
    if (const TensorValue* tensor = data.as<TensorValue>()) {
        if (!std::ranges::equal(tensor->tensor().shape(), std::span(m_shape).subspan(depth)))
            failRagged();
        m_runs.emplace_back(tensor->tensor());
    } else if (data.isNumber()) {
        if (depth != m_shape.size())
            failRagged();
        if (m_runs.empty() || !std::holds_alternative<Values>(m_runs.back()))
            m_runs.emplace_back(Values());
        std::get<Values>(m_runs.back()).push_back(data);
        m_plainClass = std::max(m_plainClass.value_or(TypeClass::Bool), classOfNumber(data));
    } else if (const auto length = listLength(data)) {
        if (depth == m_shape.size() || *length != m_shape[depth])
            failRagged();
        forEach(data, [&](const Value& item) { return add(item, depth + 1), true; });
    } else {
        fail("a tensor is made of numbers, not of {}", data.typeName());
    }
}

std::vector<Scalar> Nested::tensorTypes() const {
    std::vector<Scalar> types;
    for (const auto& run : m_runs)
        if (const auto* tensor = std::get_if<Tensor>(&run))
            types.push_back(tensor->scalar());
    return types;
}

void Nested::check(void (*require)(const Value&, Scalar), Scalar type) const {
    for (const auto& run : m_runs)
        if (const auto* numbers = std::get_if<Values>(&run))
            for (const Value& number : *numbers)
                require(number, type);
}

Tensor Nested::packed(const Values& numbers) const {
    if (m_plainClass == TypeClass::Complex)
        return hostTensor<Complex>(Scalar::Complex128, numbers, complexOf);
    if (m_plainClass == TypeClass::Float)
        return hostTensor<double>(Scalar::Float64, numbers, realOf);
    return hostTensor<std::int64_t>(Scalar::Int64, numbers, integerOf);
}

Tensor Nested::tensor(Scalar type) const {
    const Tensor flat = ops::zeros(type, {elementCount(m_shape)});
    std::int64_t filled = 0;
    for (const auto& run : m_runs) {
        const bool isTensor = std::holds_alternative<Tensor>(run);
        const Tensor part = isTensor ? std::get<Tensor>(run) : packed(std::get<Values>(run));
        (isTensor ? ops::copyInto
                  : ops::copyOnHost)(ops::reshape(ops::narrow(flat, 0, filled, part.count()), part.shape()), part);
        filled += part.count();
    }
    return ops::reshape(flat, m_shape);
}

TypeClass classOfNumber(const Value& number) {
    using enum TypeClass;
    return number.is<bool>() ? Bool : number.isInteger() ? Integer : number.isReal() ? Float : Complex;
}

bool fits(const Value& number, Scalar type) {
    if (!number.isReal())
        return classOf(type) == TypeClass::Complex || type == Scalar::Bool;
    if (classOf(type) != TypeClass::Integer || (number.isInteger() && type == Scalar::Int64))
        return true;
    const double bound = std::ldexp(1, static_cast<int>(8 * sizeOf(type)) - (isUnsigned(type) ? 0 : 1));
    const double whole = std::trunc(realOf(number));
    return whole >= (isUnsigned(type) ? 0 : -bound) && whole < bound;
}

void requireFits(const Value& number, Scalar type) {
    if (!fits(number, type))
        fail("{} does not fit in {}", spellingOf(number), nameOf(type));
}

Value nestedLists(const Tensor& tensor, Value (*convert)(const Element&)) {
    const Shape& shape = tensor.shape();
    requireItems(tensor.count());
    Values level;
    std::ranges::transform(ops::elements(tensor), std::back_inserter(level), convert);
    for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
        const std::int64_t count = elementCount({shape.begin(), shape.begin() + axis});
        requireItems(count);
        Values lists;
        for (auto start = level.begin(); std::ssize(lists) < count; start += shape[axis])
            lists.emplace_back(make<List>(Values(start, start + shape[axis])));
        level = std::move(lists);
    }
    return level.front();
}

} // namespace loupe::script
