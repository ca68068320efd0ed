#include "engine/vulkan/kernels.h"

namespace loupe::vulkan {
namespace {

using kernel::Function;
using kernel::Reduction;

/// One team goes through a whole line, so a longer one is worked on in steps.
std::int64_t longestLine(const Call& call) {
    return std::min<std::int64_t>(8192, call.limits().bytes / 32);
}

int lastAxisOf(const View& view) {
    return view.layout.rank() - 1;
}

kernel::Reduce alongLastAxis(Reduction reduction, const View& view, Scalar type) {
    return {reduction, kernel::AxisSet().set(lastAxisOf(view)), type};
}

Shape withLast(Shape shape, std::int64_t length) {
    shape.back() = length;
    return shape;
}

bool fitsOneTeam(const Call& call, const View& view) {
    const std::int64_t length = view.shape().back();
    return length <= longestLine(call) &&
           (length - 1) * std::abs(view.layout.strides.back()) <= call.limits().bytes / 2;
}

void launchOnLines(const Call& call, const Views& views, std::string_view shader, Scalar type, bool option = false) {
    const int last = lastAxisOf(views[0]);
    LoopNest nest(views);
    nest.named = {LoopNest::axisOf(views, last, views[0].shape().back(), LoopNest::Role::Whole)};
    nest.addAxes(views, views[0].shape(), LoopNest::Role::Parallel, 1, [&](int axis) { return axis != last; });
    forEachTile(nest, call.limits(), [&](const LoopNest& tile) {
        const Teams teams(tile, 1, tile.named[0].length, tile.named[0].strides[1]);
        call.launch(tile, {shader, type, teams.groups, {teams.lanes, teams.across, option}});
    });
}

/// A long line is cut into segments, each of which starts from the running sum of the totals of those before it.
void scan(const Call& call, const View& output, const View& input, Scalar type) {
    if (fitsOneTeam(call, output) && fitsOneTeam(call, input))
        return launchOnLines(call, {output, input}, "scan", type);
    const int last = lastAxisOf(input);
    const std::int64_t length = input.shape().back();
    const std::int64_t segment = std::min(length, longestLine(call));
    const std::int64_t segments = length / segment;
    const auto cut = [&](const View& view) {
        const std::int64_t stride = view.layout.strides.back();
        return view.as(view.layout.sliced(last, 0, segments, segment).nested({{segment}, {stride}}));
    };
    if (!fitsOneTeam(call, cut(output)) || !fitsOneTeam(call, cut(input))) {
        const View packed = call.temporary(type, input.shape());
        copy(call, packed, input);
        scan(call, packed, packed, type);
        return copy(call, output, packed);
    }
    const View starts = call.temporary(type, withLast(input.shape(), segments + 1), Filling::Zeros);
    const View totals = starts.as(starts.layout.sliced(last, 1, segments));
    reduce(call, alongLastAxis(Reduction::Sum, cut(input), type), totals.as(totals.layout.nested({{1}, {0}})),
           cut(input));
    scan(call, totals, totals, type);
    launchOnLines(
        call, {cut(output), cut(input), starts.as(starts.layout.sliced(last, 0, segments).nested({{segment}, {0}}))},
        "scan", type);
    if (const std::int64_t rest = length % segment; rest > 0) {
        const auto endOf = [&](const View& view) { return view.as(view.layout.sliced(last, length - rest, rest)); };
        launchOnLines(
            call,
            {endOf(output), endOf(input), starts.as(starts.layout.selected(last, segments).nested({{rest}, {0}}))},
            "scan", type);
    }
}

} // namespace

void run(const kernel::CumulativeSum& /*sum*/, const Call& call) {
    scan(call, call.outputs[0], call.inputs[0], kernel::computeType(call.outputs[0].type));
}

void run(const kernel::Softmax& softmax, const Call& call) {
    const View& output = call.outputs[0];
    const View& input = call.inputs[0];
    const Scalar type = kernel::computeType(output.type);
    if (fitsOneTeam(call, output) && fitsOneTeam(call, input))
        return launchOnLines(call, {output, input}, "softmax", type, softmax.logarithm);

    const View values = call.temporary(type, input.shape());
    const View highest = call.temporary(type, withLast(input.shape(), 1));
    const View sums = call.temporary(type, highest.shape());
    const auto spread = [&](const View& view) { return view.as(view.layout.expanded(input.shape())); };
    reduce(call, alongLastAxis(Reduction::Max, input, type), highest, input);
    map(call, Function::Subtract, type, {values, input, spread(highest)});
    map(call, Function::Exp, type, {values, values});
    reduce(call, alongLastAxis(Reduction::Sum, input, type), sums, values);
    if (softmax.logarithm) {
        map(call, Function::Subtract, type, {values, input, spread(highest)});
        map(call, Function::Log, type, {sums, sums});
    }
    map(call, softmax.logarithm ? Function::Subtract : Function::Divide, type, {output, values, spread(sums)});
}

} // namespace loupe::vulkan
