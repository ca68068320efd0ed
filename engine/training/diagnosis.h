#pragma once

#include "engine/training/series.h"

namespace loupe::training {

/// Fills in the events, the first trouble and the story.
void diagnose(Series& series);

} // namespace loupe::training
