#include "engine/platform/os/glob.h"

#include <optional>

namespace loupe {
namespace {

/// If the start of `pattern`, which is no star, stands for that character: how long that start is.
std::optional<std::size_t> lengthIfFits(std::string_view pattern, unsigned char character) {
    const bool isNegated = pattern.starts_with("[!") || pattern.starts_with("[^");
    const std::size_t first = isNegated ? 2 : 1;
    const std::size_t end = pattern.starts_with('[') ? pattern.find(']', first + 1) : std::string_view::npos;
    const auto at = [&](std::size_t place) { return static_cast<unsigned char>(pattern[place]); };
    if (end == std::string_view::npos)
        return at(0) == '?' || at(0) == character ? std::optional<std::size_t>(1) : std::nullopt;
    bool isListed = false;
    for (std::size_t low = first; low < end; ++low) {
        const std::size_t high = low + 2 < end && pattern[low + 1] == '-' ? low + 2 : low;
        isListed = isListed || (at(low) <= character && character <= at(high));
        low = high;
    }
    return isListed != isNegated ? std::optional(end + 1) : std::nullopt;
}

} // namespace

bool fitsGlob(std::string_view pattern, std::string_view text) {
    // On a mismatch, only the last star takes one more character.
    std::optional<std::string_view> afterStar;
    std::string_view starsEnd;
    while (!text.empty()) {
        if (pattern.starts_with('*')) {
            afterStar = pattern = pattern.substr(1);
            starsEnd = text;
        } else if (const auto length = pattern.empty() ? std::nullopt : lengthIfFits(pattern, text.front())) {
            pattern.remove_prefix(*length);
            text.remove_prefix(1);
        } else if (afterStar) {
            pattern = *afterStar;
            text = starsEnd = starsEnd.substr(1);
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*') == std::string_view::npos;
}

} // namespace loupe
