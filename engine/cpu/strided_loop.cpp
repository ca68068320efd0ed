#include "engine/cpu/strided_loop.h"

#include <ranges>

namespace loupe::cpu {

StridedLoop::StridedLoop(std::span<const Layout* const> layouts, Order order, const std::function<bool(int)>& wanted)
    : m_layouts(layouts.size()) {
    const Layout& first = *layouts[0];
    Axes numbers;
    for (int number = 0; number < first.rank(); ++number)
        if (first.shape[number] != 1 && (!wanted || wanted(number)))
            numbers.push_back(number);
    if (order == Order::Memory && numbers.size() > 1) {
        // A broadcast axis goes outermost, so that the innermost has elements to stream through.
        std::ranges::sort(numbers, {}, [&](int number) {
            return std::tuple(first.strides[number] != 0, -std::abs(first.strides[number]), number);
        });
    }

    m_axes.reserve(numbers.size());
    for (const int number : numbers) {
        Axis axis{first.shape[number]};
        bool joins = !m_axes.empty();
        for (const Layout* layout : layouts) {
            joins = joins && m_axes.back().strides[axis.strides.size()] == layout->strides[number] * axis.length;
            axis.strides.push_back(layout->strides[number]);
        }
        if (joins)
            m_axes.back() = {m_axes.back().length * axis.length, std::move(axis.strides)};
        else
            m_axes.push_back(std::move(axis));
    }
}

StridedLoop::Axis StridedLoop::takeInnermost() {
    if (m_axes.empty())
        return {1, Strides(m_layouts)};
    Axis axis = std::move(m_axes.back());
    m_axes.pop_back();
    return axis;
}

StridedLoop::Axis StridedLoop::takeTightest(std::size_t layout) {
    const auto tightest = std::ranges::min_element(m_axes, {}, [&](const Axis& axis) {
        return std::pair(axis.strides[layout] == 0, std::abs(axis.strides[layout]));
    });
    if (tightest != m_axes.end() && tightest->strides[layout] != 0)
        std::rotate(tightest, tightest + 1, m_axes.end());
    return takeInnermost();
}

std::int64_t StridedLoop::count() const {
    std::int64_t count = 1;
    for (const Axis& axis : m_axes)
        count *= axis.length;
    return count;
}

std::int64_t StridedLoop::offsetAt(std::size_t layout, std::int64_t position) const {
    std::int64_t offset = 0;
    for (const Axis& axis : std::views::reverse(m_axes)) {
        offset += position % axis.length * axis.strides[layout];
        position /= axis.length;
    }
    return offset;
}

} // namespace loupe::cpu
