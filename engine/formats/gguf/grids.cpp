#include "engine/formats/gguf/grids.h"

#include <string_view>

namespace loupe::gguf {
namespace {

std::vector<float> pointsOf(std::string_view digits, const std::vector<float>& levels) {
    std::vector<float> points;
    points.reserve(digits.size());
    for (const char digit : digits)
        points.push_back(levels[digit - '0']);
    return points;
}

} // namespace

const Grids& grids() {
    static const Grids all = [] {
        Grids made;
#define GRID(name, digits, ...) made.name = pointsOf(digits, {__VA_ARGS__});
#include "engine/formats/gguf/grids.inc"
#undef GRID
        return made;
    }();
    return all;
}

} // namespace loupe::gguf
