#pragma once

#include "engine/script/binding/call.h"

namespace loupe::script {

/// A number, a tensor, or lists of those that form a regular block.
class Nested {
public:
    explicit Nested(const Value& data);

    const Shape& shape() const { return m_shape; }

    /// The widest class among the plain numbers. Empty if there are none.
    std::optional<TypeClass> plainClass() const { return m_plainClass; }
    std::vector<Scalar> tensorTypes() const;

    /// Has `require` look at each plain number.
    void check(void (*require)(const Value&, Scalar), Scalar type) const;

    Tensor tensor(Scalar type) const;

private:
    void add(const Value& data, std::size_t depth);
    Tensor packed(const Values& numbers) const;

    Shape m_shape;
    std::optional<TypeClass> m_plainClass;
    std::vector<std::variant<Values, Tensor>> m_runs;
};

TypeClass classOfNumber(const Value& number);

/// Whether a plain number is in the range of `type`, and is real unless that is complex.
bool fits(const Value& number, Scalar type);
void requireFits(const Value& number, Scalar type);

/// As tolist(). `convert` makes a value of each element.
Value nestedLists(const Tensor& tensor, Value (*convert)(const Element&) = valueOf);

} // namespace loupe::script
