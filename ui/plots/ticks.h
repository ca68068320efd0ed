#pragma once

#include <QString>

#include <vector>

namespace loupe {

struct Tick {
    double value;
    QString label;
};

/// About `wanted` round numbers from `low` to `high`, whatever their size.
std::vector<Tick> roundTicks(double low, double high, int wanted);

/// Zero and the powers of ten of either sign, down to a hundredth of the range's reach.
std::vector<Tick> decadeTicks(double low, double high);

} // namespace loupe
