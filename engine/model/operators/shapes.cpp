#include "engine/model/operation.h"
#include "engine/ops/arrange.h"
#include "engine/ops/host.h"
#include "engine/platform/checked.h"

namespace loupe::model {
namespace {

Tensor reshaped(const Operation& op) {
    Shape shape = op.required("shape", 1);
    for (int axis = 0; op.integer("allowzero", 0) == 0 && axis < std::ssize(shape); ++axis)
        if (shape[axis] == 0)
            shape[axis] = op[0].shape()[ops::axisOf(axis, op[0].rank())];
    return ops::reshape(op[0], shape);
}

Tensor flattened(const Operation& op) {
    const Shape& shape = op[0].shape();
    const auto cut = shape.begin() + (op.integer("axis", 1) == op[0].rank() ? op[0].rank() : op.axis(1));
    return ops::reshape(op[0], {elementCount({shape.begin(), cut}), elementCount({cut, shape.end()})});
}

Tensor squeezed(const Operation& op) {
    const auto given = op.integers("axes", 1);
    const Axes axes = given ? ops::axesOf(*given, op[0].rank()) : ops::allAxes(op[0].rank());
    if (given && elementCount(ops::lengthsOf(op[0].shape(), axes)) != 1)
        fail("only axes of length 1 can be squeezed, and the shape is {}", ops::tupleText(op[0].shape()));
    return ops::squeeze(op[0], axes);
}

Tensor unsqueezed(const Operation& op) {
    const Integers given = op.required("axes", 1);
    elementCount(Shape(given.size() + op[0].shape().size(), 1)); // Refuses too many axes.
    Axes axes = ops::axesOf(given, op[0].rank() + static_cast<int>(given.size()));
    std::ranges::sort(axes);
    Tensor result = op[0];
    for (const int axis : axes)
        result = ops::unsqueeze(result, axis);
    return result;
}

Tensor shapeOf(const Operation& op) {
    const auto [first, count] =
        ops::Slice{op.integer("start", 0), op.attribute<std::int64_t>("end")}.within(op[0].rank());
    const auto start = op[0].shape().begin() + first;
    return ops::indexTensor({start, start + count});
}

Tensors parts(const Operation& op) {
    const int axis = op.axis(0);
    Integers lengths = op.integers("split", 1).value_or(Integers());
    const std::int64_t count = std::ssize(op.node().outputs);
    for (std::int64_t left = op[0].shape()[axis]; !op.integers("split", 1) && std::ssize(lengths) < count;
         left -= lengths.back())
        lengths.push_back(std::min(left, divideRoundingUp(op[0].shape()[axis], count)));
    return ops::split(op[0], axis, lengths);
}

Tensor padded(const Operation& op) {
    const Integers widths = op.required("pads", 1);
    const Axes axes = op.has(3) ? ops::axesOf(op.required("axes", 3), op[0].rank()) : ops::allAxes(op[0].rank());
    if (widths.size() != 2 * axes.size())
        fail("it has {} pads for {} axes", widths.size(), axes.size());
    std::vector<ops::Margins> margins(op[0].rank());
    for (std::size_t number = 0; number < axes.size(); ++number)
        margins[axes[number]] = {checkedMagnitude(widths[number]), checkedMagnitude(widths[number + axes.size()])};
    const std::string_view mode = op.choice("mode", {"constant", "edge", "reflect", "wrap"});
    if (mode == "constant")
        return ops::pad(op[0], margins, op.has(2) ? ops::reshape(op[2], {}) : ops::scalar(op.real("value", 0)));
    Tensor kept = op[0]; // What a negative width cuts off is not mirrored or wrapped around.
    for (int axis = 0; auto& [before, after] : margins) {
        const std::int64_t start = std::max<std::int64_t>(-before, 0);
        kept = ops::narrow(kept, axis, start, kept.shape()[axis] - start + std::min<std::int64_t>(after, 0));
        before = std::max<std::int64_t>(before, 0);
        after = std::max<std::int64_t>(after, 0);
        ++axis;
    }
    using enum ops::Border;
    return ops::pad(kept, margins, mode == "edge" ? Edge : mode == "reflect" ? Reflect : Wrap);
}

Tensor depthToSpace(const Operation& op) {
    const std::int64_t side = op.integer("blocksize");
    const Shape& shape = op[0].shape();
    if (op[0].rank() != 4 || side < 1)
        fail("it needs images of 4 axes and a positive blocksize");
    const std::int64_t channels = shape[1] / checkedMultiply(side, side);
    const Tensor blocks = op.choice("mode", {"DCR", "CRD"}) == "DCR"
                              ? ops::permute(ops::reshape(op[0], {shape[0], side, side, channels, shape[2], shape[3]}),
                                             {0, 3, 4, 1, 5, 2})
                              : ops::permute(ops::reshape(op[0], {shape[0], channels, side, side, shape[2], shape[3]}),
                                             {0, 1, 4, 2, 5, 3});
    return ops::reshape(blocks, {shape[0], channels, shape[2] * side, shape[3] * side});
}

Tensor spaceToDepth(const Operation& op) {
    const std::int64_t side = op.count("blocksize");
    const Shape& shape = op.ofRank(0, 4).shape();
    const Tensor blocks = ops::reshape(op[0], {shape[0], shape[1], shape[2] / side, side, shape[3] / side, side});
    const Axes order = op.choice("mode", {"DCR", "CRD"}) == "DCR" ? Axes{0, 3, 5, 1, 2, 4} : Axes{0, 1, 3, 5, 2, 4};
    return ops::reshape(ops::permute(blocks, order), {shape[0], -1, shape[2] / side, shape[3] / side});
}

Tensor centred(const Operation& op) {
    const Integers lengths = op.required("shape", 1);
    const auto given = op.attribute<Integers>("axes");
    const Axes axes = given ? ops::axesOf(*given, op[0].rank()) : ops::allAxes(op[0].rank());
    if (lengths.size() != axes.size())
        fail("it has {} lengths for {} axes", lengths.size(), axes.size());
    std::vector<ops::Margins> margins(op[0].rank());
    for (std::size_t number = 0; number < axes.size(); ++number) {
        const std::int64_t growth = checkedMagnitude(lengths[number]) - op[0].shape()[axes[number]];
        margins[axes[number]] = {growth / 2, growth - growth / 2};
    }
    return ops::pad(op[0], margins, ops::scalar(false));
}

} // namespace

void addShapes(Operators& table) {
    table.add("Identity OptionalGetElement", [](const Operation& op) { return op[0]; });
    table.add("OptionalHasElement", [](const Operation& op) { return ops::scalar(op.has(0)); });
    table.add("SpaceToDepth", spaceToDepth);
    table.add("CenterCropPad", centred);
    table.add("Reshape", reshaped);
    table.add("Flatten", flattened);
    table.add("Squeeze", squeezed);
    table.add("Unsqueeze", unsqueezed);
    table.add("Transpose", [](const Operation& op) {
        const auto order = op.attribute<Integers>("perm");
        return order ? ops::permute(op[0], ops::axesOf(*order, op[0].rank())) : ops::reverseAxes(op[0]);
    });
    table.add("Expand", [](const Operation& op) {
        return ops::broadcastTo(op[0], ops::broadcastShapes(op[0].shape(), op.required("shape", 1)));
    });
    table.add("Shape", shapeOf);
    table.add("Size", [](const Operation& op) { return ops::scalar(op[0].count()); });
    table.add("Concat",
              [](const Operation& op) { return ops::concatenate(op.all(), op.integer("axis"), op.commonType()); });
    table.add("Split", parts);
    table.add("Tile", [](const Operation& op) { return ops::tile(op[0], op.required("repeats", 1)); });
    table.add("Pad", padded);
    table.add("Trilu", [](const Operation& op) {
        return ops::triangle(op[0], op.has(1) ? ops::integers(ops::reshape(op[1], {1})).front() : 0,
                             op.integer("upper", 1) != 0);
    });
    table.add("DepthToSpace", depthToSpace);
}

} // namespace loupe::model
