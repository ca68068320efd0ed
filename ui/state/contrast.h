#pragma once

#include <cstdint>

namespace loupe {

struct ValueRange {
    double low = 0;
    double high = 0;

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
