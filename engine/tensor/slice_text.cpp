#include "engine/tensor/slice_text.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"

#include <charconv>

namespace loupe {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t begin = 0; begin <= text.size(); begin += parts.back().size() + 1)
        parts.push_back(text.substr(begin, text.find(separator, begin) - begin));
    return parts;
}

[[noreturn]] void failPart(std::string_view part) {
    fail("{} is not an index or a slice; write them as in 0, 10:20, ::2", quote(part));
}

std::optional<std::int64_t> integerIn(std::string_view text, std::string_view part) {
    if (text.empty())
        return std::nullopt;
    std::int64_t value = 0;
    const char* const first = &text.front();
    const auto read = std::from_chars(first, first + text.size(), value);
    if (read.ec != std::errc() || read.ptr != first + text.size() || value == std::numeric_limits<std::int64_t>::min())
        failPart(part);
    return value;
}

Layout ranged(const Layout& layout, int axis, std::string_view part) {
    std::vector<std::string_view> bounds = split(part, ':');
    if (bounds.size() > 3)
        failPart(part);
    bounds.resize(3);
    const std::int64_t length = layout.shape[axis];
    const std::int64_t step = integerIn(bounds[2], part).value_or(1);
    if (step == 0)
        fail("the step of {} cannot be zero", quote(part));
    const std::int64_t lowest = step > 0 ? 0 : -1;
    const auto bound = [&](std::string_view text, bool isLow) {
        const std::optional<std::int64_t> given = integerIn(text, part);
        return given ? std::clamp(*given < 0 ? *given + length : *given, lowest, length + lowest)
                     : lowest + (isLow ? 0 : length);
    };
    const std::int64_t start = bound(bounds[0], step > 0);
    const std::int64_t reach = (bound(bounds[1], step < 0) - start) * (step > 0 ? 1 : -1);
    const std::int64_t count = reach > 0 ? (reach - 1) / std::abs(step) + 1 : 0;
    return layout.sliced(axis, count > 0 ? start : 0, count, count > 1 ? step : 1);
}

} // namespace

Layout slicedBy(const Layout& layout, std::string_view text) {
    std::string bare(text);
    std::erase(bare, ' ');
    if (bare.starts_with('[') && bare.ends_with(']'))
        bare = bare.substr(1, bare.size() - 2);
    std::vector<std::string_view> parts = split(bare, ',');
    if (parts.back().empty())
        parts.pop_back();
    const auto ellipses = std::ranges::count(parts, "...");
    const auto indexed = static_cast<int>(std::ssize(parts) - ellipses);
    if (ellipses > 1)
        fail("a slice can have only one \"...\"");
    if (indexed > layout.rank())
        fail("the slice {} has more axes than its shape, {}", quote(text), shapeText(layout.shape));
    Layout view = layout;
    int axis = 0;
    for (const std::string_view part : parts) {
        if (part == "...") {
            axis += layout.rank() - indexed;
        } else if (part.find(':') != std::string_view::npos) {
            view = ranged(view, axis++, part);
        } else {
            const std::optional<std::int64_t> index = integerIn(part, part);
            if (!index)
                failPart(text);
            if (*index < -view.shape[axis] || *index >= view.shape[axis])
                fail("the index {} lies outside an axis of length {}", *index, view.shape[axis]);
            view = view.selected(axis, *index < 0 ? *index + view.shape[axis] : *index);
        }
    }
    return view;
}

} // namespace loupe
