#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace loupe::table {

struct Number {
    double value = 0;
    std::optional<std::int64_t> integer; ///< If it is written as one, and fits.
    bool isMissing = false;
};

/// Reads a cell in which `decimalMark` is a point or a comma, and the other may separate groups of three digits.
std::optional<Number> numberIn(std::string_view cell, char decimalMark);

/// With either mark.
std::optional<Number> numberIn(std::string_view cell);

} // namespace loupe::table
