#include "engine/model/operation.h"
#include "engine/ops/arrange.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/indexing.h"
#include "engine/ops/products.h"
#include "engine/ops/reductions.h"

#include <cmath>
#include <numeric>

namespace loupe::model {
namespace {

using enum ops::Function;
using ops::Term;

/// The area that two boxes have in common, over that of both.
float overlapOf(std::span<const double> a, std::span<const double> b, bool areCentred) {
    std::array<float, 3> areas = {1, 1, 1};
    for (const std::size_t axis : {0, 1}) {
        const auto ends = [&](std::span<const double> box) {
            const auto first = static_cast<float>(box[axis]);
            const auto second = static_cast<float>(box[axis + 2]);
            return areCentred ? std::pair(first - second / 2, first + second / 2)
                              : std::pair(std::min(first, second), std::max(first, second));
        };
        areas[0] *= ends(a).second - ends(a).first;
        areas[1] *= ends(b).second - ends(b).first;
        areas[2] *= std::max(std::min(ends(a).second, ends(b).second) - std::max(ends(a).first, ends(b).first), 0.0F);
    }
    return areas[2] > 0 ? areas[2] / (areas[0] + areas[1] - areas[2]) : 0;
}

Tensor bestBoxes(const Operation& op) {
    const Shape& shape = op.ofRank(1, 3).shape();
    if (op[0].shape() != Shape{shape[0], shape[2], 4})
        fail("boxes of shape {} do not fit scores of shape {}", ops::tupleText(op[0].shape()), ops::tupleText(shape));
    const std::vector<double> boxes = realsOf(op[0]);
    const std::vector<double> allScores = realsOf(op[1]);
    const std::int64_t most = op.has(2) ? op.wholeAt(2) : 0;
    const double mostOverlap = op.has(3) ? op.realAt(3) : 0;
    const double leastScore = op.has(4) ? op.realAt(4) : -HUGE_VAL;
    const bool areCentred = op.integer("center_point_box", 0) != 0;
    Integers rows;
    for (std::int64_t line = 0; line < shape[0] * shape[1] && shape[2] > 0; ++line) {
        const auto scores = std::span(allScores).subspan(line * shape[2], shape[2]);
        const auto boxAt = [&](std::int64_t box) {
            return std::span(boxes).subspan((line / shape[1] * shape[2] + box) * 4, 4);
        };
        Integers candidates(shape[2]);
        std::iota(candidates.begin(), candidates.end(), 0);
        candidates.removeIf([&](std::int64_t box) { return std::isnan(scores[box]) || scores[box] <= leastScore; });
        std::ranges::stable_sort(candidates, std::greater(), [&](std::int64_t box) { return scores[box]; });
        Integers kept;
        for (const std::int64_t box : candidates) {
            ops::currentJob().throwIfCancelled();
            if (std::ssize(kept) < most && std::ranges::none_of(kept, [&](std::int64_t other) {
                    return overlapOf(boxAt(box), boxAt(other), areCentred) > mostOverlap;
                })) {
                kept.push_back(box);
                rows.insert(rows.end(), {line / shape[1], line % shape[1], box});
            }
        }
    }
    return ops::reshape(ops::indexTensor(rows), {std::ssize(rows) / 3, 3});
}

/// A pixel on one axis, for each point, and its share in that point's value.
struct Tap {
    Term place;
    Term weight;
};

/// Of images [N, C, …], at points that have the rank of `samples`. The channels come last.
Term sampled(const Tensor& images, const Tensor& samples, const std::vector<std::vector<Tap>>& taps,
             const Tensors& chosen = {}, const std::optional<Term>& weight = {}) {
    if (chosen.size() == taps.size() && weight) {
        Tensors indices = {samples};
        std::ranges::copy(chosen, std::back_inserter(indices));
        const Tensor pixels = ops::Picks::at(images, ops::otherAxes({1}, images.rank()), indices, 0).gather();
        return weight->with(pixels) * ops::unsqueeze(*weight, weight->tensor().rank());
    }
    Term sum(ops::scalar(0.0), kernel::computeType(images.scalar()));
    for (const Tap& tap : taps.at(chosen.size())) {
        const std::int64_t length = images.shape()[chosen.size() + 2];
        Tensors more = chosen;
        more.push_back(ops::cast(
            tap.place.apply(IsNan).choose(0, tap.place.clamped(0, static_cast<double>(length - 1))), Scalar::Int64));
        sum = sum + sampled(images, samples, taps, more, weight ? *weight * tap.weight : tap.weight);
    }
    return sum;
}

std::vector<Tap> linearTaps(const Term& place) {
    const Term below = place.apply(Floor);
    return {{below, below - place + 1}, {below + 1, place - below}};
}

std::vector<Tap> cubicTaps(const Term& place) {
    constexpr double slope = -0.75;
    std::vector<Tap> taps;
    for (const double offset : {-1, 0, 1, 2}) {
        const Term pixel = place.apply(Floor) + offset;
        const Term gap = (pixel - place).apply(Abs);
        taps.push_back({pixel, offset == 0 || offset == 1 ? (gap * (slope + 2) - (slope + 3)) * gap * gap + 1
                                                          : (((gap - 5) * gap + 8) * gap - 4) * slope});
    }
    return taps;
}

std::vector<Tap> tapsOfGrid(const Operation& op, const Term& coordinate, double length) {
    const bool alignsCorners = op.integer("align_corners", 0) != 0;
    const std::string_view mode = op.choice("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
    const std::string_view padding = op.choice("padding_mode", {"zeros", "border", "reflection"});
    const double low = alignsCorners ? 0 : -0.5;
    const double span = alignsCorners ? length - 1 : length;
    const auto within = [&](const Term& place) {
        if (padding != "reflection")
            return padding == "border" ? place.clamped(0, length - 1) : place;
        return span > 0 ? -((place - low).apply(Modulo, 2 * span) - span).apply(Abs) + (span + low) : place * 0;
    };
    const Term place = (coordinate + 1) * (span / 2) + low;
    std::vector<Tap> taps = mode == "nearest"          ? std::vector{Tap{within(place).apply(Round), place * 0 + 1}}
                            : mode.ends_with("linear") ? linearTaps(within(place))
                                                       : cubicTaps(place);
    for (Tap& tap : taps)
        tap = {within(tap.place), padding == "zeros"
                                      ? tap.place.clamped(0, length - 1).equals(tap.place).choose(tap.weight, 0)
                                      : tap.weight};
    return taps;
}

Tensor sampledAtGrid(const Operation& op) {
    const int axes = op[0].rank() - 2;
    if (axes < 1 || axes > 3 || op.ofRank(1, axes + 2).shape().back() != axes)
        fail("a grid of shape {} does not fit images of shape {}", ops::tupleText(op[1].shape()),
             ops::tupleText(op[0].shape()));
    std::vector<std::vector<Tap>> taps;
    taps.reserve(axes);
    for (int axis = 0; axis < axes; ++axis)
        taps.push_back(
            tapsOfGrid(op, Term(ops::select(op[1], axes + 1, axes - 1 - axis), kernel::computeType(op[1].scalar())),
                       static_cast<double>(op[0].shape()[axis + 2])));
    return ops::cast(
        ops::moveAxes(sampled(op[0], positionsAlong(0, axes + 1, op[0].shape()[0]), taps), {axes + 1}, {1}), op.type());
}

Tensor affineGrid(const Operation& op) {
    const Integers size = op.required("size", 1);
    if (size.size() != 4 && size.size() != 5)
        fail("its size needs four or five lengths");
    const Shape pixels(size.begin() + 2, size.end());
    const int axes = static_cast<int>(pixels.size());
    const double inset = op.integer("align_corners", 0) != 0 ? 0 : 1;
    Tensors coordinates;
    for (int axis = axes - 1; axis >= 0; --axis) {
        const Term steps(positionsAlong(axis, axes, pixels[axis]), Scalar::Float64);
        coordinates.push_back(ops::broadcastTo(
            (steps * 2 + inset) / std::max(static_cast<double>(pixels[axis]) - 1 + inset, 1.0) - 1, pixels));
    }
    coordinates.push_back(ops::full(Scalar::Float64, pixels, true));
    const Tensor points = ops::reshape(ops::stack(coordinates, -1, Scalar::Float64), {-1, axes + 1});
    Shape shape = pixels;
    shape.insert(shape.begin(), size[0]);
    shape.push_back(axes);
    return ops::reshape(ops::matmul(points, ops::swapAxes(op.ofRank(0, 3), 1, 2), op.type()), shape);
}

/// The points of one region are [rows, points in a row's height, columns, points in a column's width].
Tensor alignedRegion(const Operation& op, std::span<const double> box, const Tensor& sample) {
    const bool shiftsByHalf = op.opset() >= 16 && op.choice("coordinate_transformation_mode",
                                                            {"half_pixel", "output_half_pixel"}) == "half_pixel";
    const double scale = op.real("spatial_scale", 1);
    std::vector<std::vector<Tap>> taps;
    for (const int axis : {0, 1}) {
        const std::int64_t bins = op.count(axis == 0 ? "output_height" : "output_width", 1);
        const double extent = (box[3 - axis] - box[1 - axis]) * scale;
        const double ofBin = (shiftsByHalf ? extent : std::max(extent, 1.0)) / static_cast<double>(bins);
        const double wanted =
            op.integer("sampling_ratio", 0) > 0 ? static_cast<double>(op.integer("sampling_ratio")) : std::ceil(ofBin);
        const auto points = static_cast<std::int64_t>(wanted >= 1 ? std::min(wanted, 1e4) : 1);
        const Term share =
            (op.term().with(positionsAlong(2 * axis + 1, 4, points)) + 0.5) / static_cast<double>(points);
        const Term place =
            (share + positionsAlong(2 * axis, 4, bins)) * ofBin + (box[1 - axis] * scale - (shiftsByHalf ? 0.5 : 0));
        const auto length = static_cast<double>(op[0].shape()[axis + 2]);
        for (Tap& tap : taps.emplace_back(linearTaps(place.clamped(0, length - 1))))
            tap.weight = place.clamped(-1, length).equals(place).choose(tap.weight, 0);
    }
    const ops::Over points{Axes{1, 3}};
    if (op.choice("mode", {"avg", "max"}) == "avg")
        return ops::mean(sampled(op[0], sample, taps), points, op.type());
    Term most(ops::scalar(-HUGE_VAL), op.type()); // It is the largest of the weighted pixels, not of their sums.
    for (const Tap& row : taps[0])
        for (const Tap& column : taps[1])
            most = most.apply(Maximum, sampled(op[0], sample, {{row}, {column}}));
    return ops::reduce(ops::Reduction::Max, most, points, op.type());
}

Tensor alignedRegions(const Operation& op) {
    const std::int64_t count = op.ofRank(2, 1).count();
    const std::vector<double> boxes = realsOf(ops::reshape(op[1], {count, 4}));
    Tensor result = ops::blank(
        op.type(), {count, op.ofRank(0, 4).shape()[1], op.count("output_height", 1), op.count("output_width", 1)});
    for (std::int64_t region = 0; region < count; ++region)
        ops::copyInto(
            ops::select(result, 0, region),
            ops::moveAxes(alignedRegion(op, std::span(boxes).subspan(4 * region, 4), ops::select(op[2], 0, region)),
                          {2}, {0}));
    return result;
}

} // namespace

void addDetection(Operators& table) {
    table.addNeedingValues("NonMaxSuppression", bestBoxes);
    table.addNeedingValues("RoiAlign", alignedRegions);
    table.add("GridSample", sampledAtGrid);
    table.add("AffineGrid", affineGrid);
}

} // namespace loupe::model
