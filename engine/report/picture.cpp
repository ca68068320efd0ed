#include "engine/report/picture.h"

#include "engine/analysis/tile.h"

#include <array>
#include <cmath>
#include <numeric>
#include <png.h>

namespace loupe::report {
namespace {

std::string inBase64(std::span<const std::uint8_t> bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        std::uint32_t group = 0;
        for (std::size_t each = at; each < at + 3; ++each)
            group = group << 8 | (each < bytes.size() ? bytes[each] : 0);
        for (std::size_t place = 0; place < 4; ++place)
            text += at + place <= bytes.size() ? digits[group >> (18 - 6 * place) & 63] : '=';
    }
    return text;
}

std::string pngOf(const std::vector<std::uint8_t>& colours, Point size) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(size.column),
                    .height = static_cast<png_uint_32>(size.row),
                    .format = PNG_FORMAT_RGB};
    std::vector<std::uint8_t> bytes(PNG_IMAGE_PNG_SIZE_MAX(image));
    png_alloc_size_t length = bytes.size();
    if (png_image_write_to_memory(&image, bytes.data(), &length, 0, colours.data(), 0, nullptr) == 0)
        fail("a picture cannot be encoded: {}", static_cast<const char*>(image.message));
    return inBase64(std::span(bytes).first(length));
}

/// The two longest axes.
Slicing planeOf(const Shape& shape, const std::optional<Index>& through) {
    Axes axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return shape[axis]; });
    axes.resize(2, Slicing::none);
    return {through && through->size() == shape.size() ? *through : Index(shape.size()), std::min(axes[0], axes[1]),
            std::max(axes[0], axes[1])};
}

/// A few cells that are not finite each get a cross, or they would be overlooked.
std::vector<bool> markedIn(const Tile& tile) {
    const Point size = tile.area.cells();
    const std::int64_t arm =
        std::ranges::count_if(tile.cells, &Cell::marks) <= 8 ? std::min(size.row, size.column) / 24 : 0;
    std::vector<bool> marked(tile.cells.size());
    for (std::int64_t at = 0; at < std::ssize(tile.cells); ++at) {
        for (std::int64_t step = -arm; tile.cells[at].marks != 0 && step <= arm; ++step) {
            const Point cell{at / size.column, at % size.column};
            marked[std::clamp<std::int64_t>(cell.row + step, 0, size.row - 1) * size.column + cell.column] = true;
            marked[cell.row * size.column + std::clamp<std::int64_t>(cell.column + step, 0, size.column - 1)] = true;
        }
    }
    return marked;
}

double extremeOf(const Cell& cell) {
    return !cell.hasValue() ? 0 : -cell.low > cell.high ? cell.low : cell.high;
}

} // namespace

std::uint32_t divergingColour(double place) {
    constexpr std::array stops = {LOUPE_DIVERGING_COLOURS};
    const double at = (std::clamp(place, -1.0, 1.0) + 1) / 2 * (stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(at), stops.size() - 2);
    std::uint32_t colour = 0;
    for (const int shift : {16, 8, 0})
        colour |= std::lround(std::lerp(stops.at(below) >> shift & 255, stops.at(below + 1) >> shift & 255,
                                        at - static_cast<double>(below)))
                  << shift;
    return colour;
}

Picture Picture::of(const Tensor& values, const std::optional<Index>& through, const Job& job) {
    constexpr std::int64_t longestSide = 200;
    const Slicing slicing = planeOf(values.shape(), through);
    const Point size = Mosaic(values.shape(), slicing).size();
    const TileArea area{
        {0, size.row}, {0, size.column}, {(size.row - 1) / longestSide + 1, (size.column - 1) / longestSide + 1}};
    const Tile tile = shrinkToTile(values, slicing, ComplexPart::Magnitude, area, job);

    std::vector<double> sizes(tile.cells.size());
    std::ranges::transform(tile.cells, sizes.begin(), [](const Cell& cell) { return std::abs(extremeOf(cell)); });
    std::ranges::sort(sizes);
    const double usual = sizes[sizes.size() * 995 / 1000]; // Or one spike would leave all the rest blank.
    const double limit = usual > 0 ? usual : sizes.back();

    std::vector<std::uint8_t> colours;
    const std::vector<bool> marked = markedIn(tile);
    for (std::size_t at = 0; const Cell& cell : tile.cells) {
        const std::uint32_t colour = marked[at++] ? 0 : divergingColour(limit > 0 ? extremeOf(cell) / limit : 0);
        for (const int shift : {16, 8, 0})
            colours.push_back(static_cast<std::uint8_t>(colour >> shift));
    }
    return {pngOf(colours, area.cells()), limit, std::ranges::any_of(tile.cells, &Cell::marks),
            std::ranges::any_of(tile.cells, &Cell::hasValue)};
}

} // namespace loupe::report
