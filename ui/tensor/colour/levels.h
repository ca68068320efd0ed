#pragma once

#include "engine/analysis/tile.h"
#include "ui/state/contrast.h"

#include <span>

namespace loupe {

/// Where the values of a plane lie.
struct Levels {
    ValueRange range; ///< All of them, but for a few that are so far out that they would wash out the rest.
    double typical = 0;
    ValueRange core = {}; ///< All but half a percent at either end.
};

Levels levelsOf(std::span<const Tile> tiles);

} // namespace loupe
