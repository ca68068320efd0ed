#pragma once

#include "engine/script/values/value.h"

namespace loupe::script {

enum class Operator : std::uint8_t {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    MatMul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Is,
    IsNot,
    In,
    NotIn,
    Negate,
    Plus,
    Invert,
    TypeOf,
};

/// "+" and "add", from which come the names "__add__" and "__iadd__".
std::string_view symbolOf(Operator op);
std::string_view methodOf(Operator op);

inline bool isComparison(Operator op) {
    return op >= Operator::Equal && op <= Operator::GreaterEqual;
}

/// An object whose operators are its library's, such as a tensor.
class Operand : public Object {
public:
    /// Of two such operands, the one with the higher priority decides.
    virtual int priority() const = 0;
    virtual Value operate(std::string_view method, Values operands) = 0;
};

// As in Python, with integers of 64 bits.
Value apply(Operator op, const Value& a, const Value& b);
Value apply(Operator op, const Value& operand);

/// As `a op= b`: changes a tensor or a list, and returns what `a` then names.
Value applyInPlace(Operator op, const Value& a, const Value& b);

/// How containers compare their items.
bool sameOrEqual(const Value& a, const Value& b);
std::size_t hashOf(const Value& value);

} // namespace loupe::script
