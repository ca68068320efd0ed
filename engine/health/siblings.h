#pragma once

#include "engine/health/finding.h"

#include <span>

namespace loupe {

class Job;
struct Collection;

/// With the number of the tensor that each is about.
using SiblingFindings = std::vector<std::pair<std::size_t, Finding>>;

/// Holds each matrix against those of its shape whose names differ only in their numbers, as in other layers.
/// `scales` has Measurement::scale for each tensor of the file.
SiblingFindings findingsAmongSiblings(const Collection& file, std::span<const double> scales, const Job& job);

} // namespace loupe
