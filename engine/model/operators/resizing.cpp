#include "engine/model/operation.h"
#include "engine/model/resampling.h"

#include <cmath>

namespace loupe::model {
namespace {

std::vector<double> realsIn(const Operation& op, std::size_t input) {
    return op.has(input) ? realsOf(op[input]) : std::vector<double>();
}

Resampling resamplingOf(const Operation& op) {
    Resampling how{.mode = op.choice<Resampling::Mode>("mode", {"nearest", "linear", "cubic"})};
    if (op.opset() < 11) {
        how.mapping = Resampling::Mapping::Asymmetric;
        return how;
    }
    how.mapping = op.choice<Resampling::Mapping>(
        "coordinate_transformation_mode", {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                                           "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
    how.rounding =
        op.choice<Resampling::Rounding>("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    how.antialias = op.integer("antialias", 0) != 0;
    how.excludesOutside = op.integer("exclude_outside", 0) != 0;
    how.cubicSlope = op.real("cubic_coeff_a", -0.75);
    how.valueOutside = op.real("extrapolation_value", 0);
    return how;
}

/// The scale and the new length of each of `lengths`, from whichever of them is given.
std::pair<std::vector<double>, Integers> targetsOf(const Operation& op, const Shape& lengths) {
    std::vector<double> scales = realsIn(op, op.opset() < 11 ? 1 : 2);
    Integers sizes = scales.empty() && op.has(3) ? op.required("sizes", 3) : Integers();
    if (scales.size() + sizes.size() != lengths.size() || lengths.empty())
        fail("it needs a scale or a size for each of {} axes", lengths.size());
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        scales.push_back(static_cast<double>(sizes[axis]) / static_cast<double>(lengths[axis]));
    const std::string_view policy =
        sizes.empty() ? "stretch" : op.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    if (policy != "stretch") {
        scales.assign(scales.size(), policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales));
        sizes.clear();
    }
    for (std::size_t axis = sizes.size(); axis < lengths.size(); ++axis) {
        const double exact = static_cast<float>(scales[axis] * static_cast<double>(lengths[axis]));
        if (std::isnan(exact) || exact < 0 || exact >= 1e15)
            fail("it cannot scale by {}", scales[axis]);
        sizes.push_back(static_cast<std::int64_t>(policy != "stretch" ? std::round(exact) : exact));
    }
    return {scales, sizes};
}

Tensor resized(const Operation& op) {
    Resampling how = resamplingOf(op);
    const auto given = op.attribute<Integers>("axes");
    const Axes axes = given ? ops::axesOf(*given, op[0].rank()) : ops::allAxes(op[0].rank());
    const auto [scales, sizes] = targetsOf(op, ops::lengthsOf(op[0].shape(), axes));
    const bool crops = how.mapping == Resampling::Mapping::Crop;
    const std::vector<double> region = crops ? realsIn(op, 1) : std::vector<double>();
    if (crops && region.size() != 2 * axes.size())
        fail("its roi needs a start and an end for each of {} axes", axes.size());
    Tensor result = op[0];
    for (std::size_t number = 0; number < axes.size(); ++number) {
        if (op.opset() < 11)
            how.rounding = scales[number] < 1 ? Resampling::Rounding::Ceil : Resampling::Rounding::Floor;
        how.regionStart = crops ? region[number] : 0;
        how.regionEnd = crops ? region[number + axes.size()] : 1;
        if (scales[number] != 1 || how.regionStart != 0 || how.regionEnd != 1)
            result = how.apply(result, axes[number], sizes[number], scales[number]);
    }
    return ops::cast(result, op.type());
}

} // namespace

void addResizing(Operators& table) {
    table.add("Resize Upsample", resized);
}

} // namespace loupe::model
