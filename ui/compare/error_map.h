#pragma once

#include "engine/compare/comparison.h"
#include "ui/map/model_map.h"

namespace loupe {

/// The relative errors of a comparison, in per cent, for a model map. Its tensors are the pairs.
ModelMap::Subject errorsOf(const std::shared_ptr<const Comparison>& comparison);

} // namespace loupe
