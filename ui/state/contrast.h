#pragma once

#include <cstdint>

namespace loupe {

struct ValueRange {
    double low = 0;
    double high = 0;

    /// 0 at `low` and 1 at `high`. Plots are given these, since they cannot draw all that a double can hold.
    double shareOf(double value) const {
        const double halfSpan = high / 2 - low / 2; // The whole span may not fit in a double.
        return halfSpan > 0 ? (value / 2 - low / 2) / halfSpan : 0.5;
    }

    bool operator==(const ValueRange&) const = default;
};

/// Which values the ends of the colour scale stand for.
enum class Contrast : std::uint8_t {
    Auto,        ///< The range of the slice on show, less any values far beyond the rest.
    MinMax,      ///< Of the whole tensor, as are the next two.
    Percentiles, ///< 1 % to 99 %.
    Sigma,       ///< Three standard deviations either side of the mean.
    Manual,      ///< As dragged on the histogram.
};

} // namespace loupe
