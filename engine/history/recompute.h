#pragma once

#include "engine/graph/graph.h"
#include "engine/history/reports.h"
#include "engine/tensor/tensor.h"

/// Answers about what a script computed on its way. Where that is no longer at hand, its steps run again, on variables
/// of their own, and write no file.
namespace loupe {

class History;

Tensor valuesAt(History& history, const graph::Moment& moment, const Job& job);

/// As graph::firstFault, but it sees each turn of a loop, and tensors of any size.
std::optional<FaultyCall> firstFaultyCall(History& history, const Job& job);

} // namespace loupe
