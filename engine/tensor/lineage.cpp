#include "engine/tensor/lineage.h"

#include "engine/platform/checked.h"

namespace loupe {

Placement Lineage::Input::partFor(const Index& index) const {
    Layout part = placement.layout;
    for (int number = 0; number < part.rank(); ++number) {
        const Axis& axis = axes[number];
        const std::int64_t start = axis.start + index[axis.follows] / axis.every * axis.stride;
        const std::int64_t first = divideRoundingUp(std::max<std::int64_t>(-start, 0), axis.step);
        const std::int64_t end =
            std::min(axis.count, divideRoundingUp(std::max<std::int64_t>(part.shape[number] - start, 0), axis.step));
        part = first < end ? part.sliced(number, start + first * axis.step, end - first, axis.step)
                           : part.sliced(number, 0, 0);
    }
    return {std::move(part), placement.itemSize};
}

} // namespace loupe
