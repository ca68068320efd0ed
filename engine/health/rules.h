#pragma once

#include "engine/analysis/statistics.h"
#include "engine/health/finding.h"
#include "engine/health/roles.h"

namespace loupe {

/// What one tensor shows by itself. It reads values again only where the statistics give cause.
std::vector<Finding> findingsIn(const Tensor& tensor, const Statistics& found, Role role, const Job& job);

} // namespace loupe
