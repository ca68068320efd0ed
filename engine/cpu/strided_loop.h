#pragma once

#include "engine/tensor/layout.h"

#include <functional>
#include <span>

namespace loupe::cpu {

/// The axes that several layouts of one shape have in common, as few as can be.
class StridedLoop {
public:
    enum class Order : std::uint8_t {
        Logical, ///< Row-major order is kept.
        Memory,  ///< Whatever goes through the first layout from its largest stride to its smallest.
    };

    struct Axis {
        std::int64_t length = 1;
        Strides strides; ///< One for each layout.
    };

    /// Takes only the axes that `wanted` accepts, or all.
    StridedLoop(std::span<const Layout* const> layouts, Order order, const std::function<bool(int)>& wanted = {});

    /// Removes the innermost axis, for the caller to loop over. If there is none, it has length 1.
    Axis takeInnermost();

    /// Removes the axis along which that layout has its smallest stride other than 0, or else the innermost.
    Axis takeTightest(std::size_t layout);

    /// How many positions the remaining axes have.
    std::int64_t count() const;

    /// How far one of those positions is from the layout's first element, in bytes.
    std::int64_t offsetAt(std::size_t layout, std::int64_t position) const;

private:
    std::size_t m_layouts;
    std::vector<Axis> m_axes; ///< The outermost first.
};

} // namespace loupe::cpu
