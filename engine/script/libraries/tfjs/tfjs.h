#pragma once

#include "engine/ops/elementwise.h"
#include "engine/script/binding/call.h"

/// The rules of TensorFlow.js, whose types are bool, int32, float32 and complex64.
namespace loupe::script::tfjs {

extern const Rules rules;

inline Section section(BindingTable& table, std::string_view prefixes = "tf tf.Tensor") {
    return {table, prefixes, &rules};
}

/// A tensor as it is, or new data. Plain numbers are float32 unless `type` says otherwise.
Tensor tensorOf(const Value& value, std::optional<Scalar> type);

/// Throws for a tensor of another type. Plain data is made that type.
Tensor tensorOfType(const Argument& argument, Scalar type);

Scalar typeOf(const Argument& name);
Scalar commonType(const std::vector<Tensor>& tensors);

/// The values flat, in memory of their own, as dataSync gives them.
Tensor snapshotOf(const Tensor& tensor);

/// Of an element, a float or an integer. In JavaScript, a number.
Value numberOf(const Element& element);

/// Disposes the tensors that `work` makes and does not return.
Value tidied(const std::function<Value()>& work);

std::string spell(const Tensor& tensor, bool verbose);

} // namespace loupe::script::tfjs
