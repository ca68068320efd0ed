#pragma once

#include "engine/training/series.h"

namespace loupe::training {

/// Where the trouble began, what became of that tensor and its state, and what became of the rest and of the loss.
std::string storyOf(const Series& series);

} // namespace loupe::training
