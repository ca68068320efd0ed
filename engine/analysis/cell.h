#pragma once

#include <cstdint>
#include <limits>

namespace loupe {

/// What a block of elements is shrunk to, so that neither a spike nor a NaN among them is lost.
struct Cell {
    enum Mark : std::uint8_t { Nan = 1, PositiveInfinity = 2, NegativeInfinity = 4 };

    // Of the finite elements.
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    double mean = 0;
    float finite = 0; ///< How many.
    std::uint8_t marks = 0;

    bool hasValue() const { return low <= high; }
};

} // namespace loupe
