#pragma once

#include "engine/ops/elementwise.h"
#include "engine/script/binding/call.h"

namespace loupe::script {

/// An elementwise op, with its names in each library. A name that is empty is not bound.
struct NamedFunction {
    ops::Function function;
    std::string_view method; ///< "add" stands for `__add__` and `__iadd__`.
    std::string_view numpy;
    std::string_view torch;
    std::string_view tfjs;
    std::string_view summary;
    bool swapsOperands = false;

    bool isBinary() const { return function >= ops::Function::Add; }
    bool compares() const { return function >= ops::Function::Equal; }

    /// The first one or two arguments, as the op takes them.
    Values operandsOf(const Call& call) const;
};

std::span<const NamedFunction> namedFunctions();

/// A library's way to apply a function. It writes into `out` and returns it, unless that is None.
using ApplyFunction = Value (*)(Call& call, ops::Function function, const Values& operands, const Value& out);

void addOperators(const Section& tensors, ApplyFunction apply);

/// Whether a function makes fractions of whole numbers.
inline bool needsFractions(ops::Function function) {
    return !kernel::isDefined(function, Scalar::Int64);
}

} // namespace loupe::script
