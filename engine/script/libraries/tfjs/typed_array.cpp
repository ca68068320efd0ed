#include "engine/script/libraries/tfjs/typed_array.h"

#include "engine/ops/host.h"
#include "engine/script/libraries/tfjs/tfjs.h"
#include "engine/script/values/javascript.h"
#include "engine/script/values/spelling.h"

namespace loupe::script::tfjs {

Value TypedArray::from(const Value& items, Scalar type) {
    const Tensor values = tensorOf(items, type);
    if (values.rank() != 1)
        fail("a typed array is made of a flat list of numbers");
    return make<TypedArray>(items.is<TensorValue>() ? ops::copy(values, type) : values);
}

std::string TypedArray::spelling() const {
    std::string text;
    for (const Element& element : ops::elements(m_values))
        appendText(text, std::string(text.empty() ? "" : ",") + javascript::numberText(toDouble(element)));
    return text;
}

std::optional<Value> TypedArray::field(std::string_view name) const {
    return name == "length" ? std::optional<Value>(m_values.count()) : std::nullopt;
}

void TypedArray::forEach(const Visitor& visit) {
    // One at a time, since the visitor may write to what comes later.
    for (std::int64_t position = 0; position < m_values.count() && visit(item(position)); ++position) {
    }
}

Value TypedArray::item(const Value& key) {
    if (const SliceValue* range = key.as<SliceValue>())
        return make<TypedArray>(ops::copy(ops::slice(m_values, 0, range->slice())));
    return numberOf(ops::item(ops::select(m_values, 0, positionIn(m_values.count(), key))));
}

void TypedArray::setItem(const Value& key, const Value& value) {
    ops::copyInto(ops::select(m_values, 0, positionIn(m_values.count(), key)), ops::scalar(realOf(value)));
}

} // namespace loupe::script::tfjs
