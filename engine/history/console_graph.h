#pragma once

#include "engine/graph/graph.h"

#include <functional>

namespace loupe {

class History;
class Job;

/// The op graph of the steps up to the history's position, or of as many of the latest as its cap allows.
/// `numberOf` gives the number of a storage that a variable has held, and so its colour.
graph::Graph graphOf(History& history, const std::function<std::optional<std::int64_t>(std::uint64_t)>& numberOf);

} // namespace loupe
