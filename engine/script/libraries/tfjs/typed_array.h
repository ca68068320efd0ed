#pragma once

#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/value.h"
#include "engine/tensor/tensor.h"

namespace loupe::script::tfjs {

/// A Float32Array, an Int32Array or a Uint8Array. No tensor sees what is written to it.
class TypedArray final : public Object {
public:
    /// `values` has one axis, and a storage of its own.
    explicit TypedArray(Tensor values) : m_values(std::move(values)) {}

    static Value from(const Value& items, Scalar type);

    const Tensor& values() const { return m_values; }

    std::string_view typeName() const override { return "TypedArray"; }
    std::string spelling() const override;
    std::optional<std::int64_t> length() const override { return m_values.count(); }
    std::optional<Value> field(std::string_view name) const override;
    void forEach(const Visitor& visit) override;
    Value item(const Value& key) override;
    void setItem(const Value& key, const Value& value) override;
    void declareHeld(ReachableMemory& reachable) const override { reachable.add(m_values); }

private:
    Tensor m_values;
};

} // namespace loupe::script::tfjs
