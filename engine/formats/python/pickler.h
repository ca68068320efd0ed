#pragma once

#include "engine/formats/python/value.h"

namespace loupe::python {

/// Gives what is written in place of a reference: another reference, or any other value.
using StandIn = std::function<Value(const Value& reference)>;

/// The pickle of values that were read or built, with all that they share. Long texts stay where they are.
/// Where the values allow it, it has only the instructions that torch.load(weights_only=True) accepts.
SourcePtr pickled(const Value& root, const StandIn& standIn, const Job& job);

} // namespace loupe::python
