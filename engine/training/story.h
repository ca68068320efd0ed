#pragma once

#include "engine/training/series.h"

namespace loupe::training {

/// Empty unless the loss is not finite, or ends at twice what it began with.
std::string lossTroubleOf(const Series& series);

/// Where the trouble began, what became of that tensor and its state, and what became of the rest and of the loss.
std::string storyOf(const Series& series);

} // namespace loupe::training
