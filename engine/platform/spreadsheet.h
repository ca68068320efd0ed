#pragma once

#include <string_view>

namespace loupe {

/// Whether a spreadsheet might compute a cell with this text. An apostrophe before it prevents that.
inline bool mayBeFormula(std::string_view cell) {
    const std::size_t first = cell.find_first_not_of(' ');
    return first != std::string_view::npos &&
           std::string_view("=+-@\t\r\n").find(cell[first]) != std::string_view::npos;
}

} // namespace loupe
