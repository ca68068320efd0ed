#pragma once

#include "engine/ops/elementwise.h"

namespace loupe::ops {

/// A tensor in a formula, with the type that the formula is worked out in. Each operator runs one kernel.
class Term {
public:
    Term(Tensor tensor, Scalar type) : m_tensor(std::move(tensor)), m_type(type) {}
    explicit Term(const Tensor& tensor) : Term(tensor, tensor.scalar()) {}
    operator const Tensor&() const { return m_tensor; }
    const Tensor& tensor() const { return m_tensor; }

    /// Another operand of the same formula.
    Term with(const Tensor& other) const { return {other, m_type}; }
    Term with(double number) const { return with(scalar(number)); }

    Term apply(Function function) const { return with(map(function, m_type, {m_tensor})); }
    template <typename Other>
    Term apply(Function function, const Other& other) const {
        return with(map(function, m_type, {m_tensor, with(other).m_tensor}));
    }

    /// Of a condition: `yes` where it holds, and else `no`.
    template <typename Yes, typename No>
    Term choose(const Yes& yes, const No& no) const {
        return with(map(Function::Where, m_type, {m_tensor, with(yes).m_tensor, with(no).m_tensor}));
    }

    Term operator-() const { return apply(Function::Negate); }
    Term operator+(const auto& other) const { return apply(Function::Add, other); }
    Term operator-(const auto& other) const { return apply(Function::Subtract, other); }
    Term operator*(const auto& other) const { return apply(Function::Multiply, other); }
    Term operator/(const auto& other) const { return apply(Function::Divide, other); }
    Term operator<(const auto& other) const { return apply(Function::Less, other); }
    Term operator<=(const auto& other) const { return apply(Function::LessEqual, other); }
    Term operator>(const auto& other) const { return with(other) < m_tensor; }
    Term equals(const auto& other) const { return apply(Function::Equal, other); }
    Term clamped(double low, double high) const { return apply(Function::Maximum, low).apply(Function::Minimum, high); }

private:
    Tensor m_tensor;
    Scalar m_type;
};

} // namespace loupe::ops
