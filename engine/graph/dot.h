#pragma once

#include "engine/graph/graph.h"

namespace loupe::graph {

/// The whole graph in Graphviz's language, with a cluster for each group.
std::string dotOf(const Graph& graph);

} // namespace loupe::graph
