#include "engine/ops/arrange.h"
#include "engine/ops/host.h"
#include "engine/ops/indexing.h"
#include "engine/ops/lines.h"
#include "engine/ops/products.h"
#include "engine/ops/windows.h"
#include "engine/platform/checked.h"
#include "engine/script/libraries/torch/torch.h"

namespace loupe::script::torch {
namespace {

using enum Alias;
using ops::Function;

/// Sets one field of both axes, from a number or a pair.
void setBoth(ops::Window& window, std::int64_t kernel::WindowAxis::* field, const Argument& argument) {
    const Integers pair = argument.integers();
    if (pair.empty() || pair.size() > 2)
        fail("{} must be one number or two", argument.name);
    window[0].*field = checkedMagnitude(pair.front());
    window[1].*field = checkedMagnitude(pair.back());
}

void setPadding(ops::Window& window, const Argument& padding) {
    setBoth(window, &kernel::WindowAxis::before, padding);
    setBoth(window, &kernel::WindowAxis::after, padding);
}

Tensor batched(const Tensor& images) {
    return images.rank() == 3 ? ops::unsqueeze(images, 0) : images;
}

Tensor asBatchedAs(const Tensor& images, const Tensor& result) {
    return images.rank() == 3 ? ops::select(result, 0, 0) : result;
}

Tensor convolved(const Call& call) {
    const Tensor filters = call[1].tensor();
    const Scalar type = sameType({call.self(), filters});
    ops::Window window;
    setBoth(window, &kernel::WindowAxis::stride, call["stride"]);
    setBoth(window, &kernel::WindowAxis::dilation, call["dilation"]);
    if (!stringOf(call["padding"].value)) {
        setPadding(window, call["padding"]);
    } else if (call["padding"].choice({"valid", "same"}) == "same" && filters.rank() == 4) {
        for (int axis = 2; kernel::WindowAxis & each : window) {
            if (each.stride != 1)
                fail("padding='same' needs a stride of 1");
            const std::int64_t total = checkedMultiply(filters.shape()[axis++] - 1, each.dilation);
            each.before = total / 2;
            each.after = total - each.before;
        }
    }
    const Tensor result = ops::convolve(batched(call.self()), filters, window, call["groups"].integer(), type);
    if (call["bias"]) {
        const Tensor bias = call["bias"].tensor();
        if (sameType({filters, bias}); bias.shape() != Shape{filters.shape()[0]})
            fail("bias must have one element for each of the {} filters", filters.shape()[0]);
        ops::mapInto(result, Function::Add, type, {result, ops::reshape(bias, {bias.count(), 1, 1})});
    }
    return asBatchedAs(call.self(), result);
}

ops::Pooled pooled(const Call& call, ops::Pooling pooling) {
    Tensor images = batched(call.self());
    ops::Window window;
    setBoth(window, &kernel::WindowAxis::size, call["kernel_size"]);
    setBoth(window, &kernel::WindowAxis::stride, call[call["stride"] ? "stride" : "kernel_size"]);
    if (call.has("dilation"))
        setBoth(window, &kernel::WindowAxis::dilation, call["dilation"]);
    setPadding(window, call["padding"]);
    for (int axis = 2; kernel::WindowAxis & each : window) {
        if (each.before > each.size / 2)
            fail("the padding can be at most half of the window");
        if (!call["ceil_mode"].flag() || images.rank() != 4 || each.stride < 1)
            continue;
        const std::int64_t overhang = ops::overhangOf(each, images.shape()[axis]);
        if (pooling == ops::Pooling::AverageWithPadding) { // The padding counts, and the overhang does not.
            std::vector<ops::Margins> margins(4);
            margins[axis] = {std::exchange(each.before, 0), std::exchange(each.after, 0)};
            images = ops::pad(images, margins, ops::scalar(false));
        }
        each.after += overhang;
        ++axis;
    }
    const bool paddedAlready = pooling == ops::Pooling::AverageWithPadding && call["ceil_mode"].flag();
    return ops::pool(images, paddedAlready ? ops::Pooling::AverageOfImage : pooling, window);
}

Tensor padded(const Call& call) {
    const Tensor self = call.self();
    const Integers widths = call[1].integers();
    if (widths.size() % 2 != 0 || std::ssize(widths) / 2 > self.rank())
        fail("pad must hold a pair for each of the last axes, of which there are {}", self.rank());
    std::vector<ops::Margins> margins(self.rank());
    for (std::size_t pair = 0; pair < widths.size() / 2; ++pair)
        margins[margins.size() - 1 - pair] = {widths[2 * pair], widths[2 * pair + 1]};
    const std::string_view mode = call["mode"].choice({"replicate", "reflect", "circular", "constant"});
    if (mode == "constant")
        return ops::pad(self, margins, call["value"] ? fillValue(call["value"], self.scalar()) : ops::scalar(false));
    const std::int64_t leading = self.rank() - std::ssize(widths) / 2;
    if (leading < 1 || leading > 2)
        fail("this mode pads all axes but the first one or two");
    for (int axis = static_cast<int>(leading); mode != "replicate" && axis < self.rank(); ++axis)
        if (std::max(margins[axis].before, margins[axis].after) > self.shape()[axis] - (mode == "reflect" ? 1 : 0))
            fail("the padding is too wide for axis {}, which has length {}", axis, self.shape()[axis]);
    using enum ops::Border;
    return ops::pad(self, margins, mode == "replicate" ? Edge : mode == "reflect" ? Reflect : Wrap);
}

Tensor reducedLoss(const Call& call, const Tensor& losses, const Tensor& count) {
    const std::string_view reduction = call["reduction"].choice({"none", "sum", "mean"});
    if (reduction == "none")
        return losses;
    const Tensor sum = ops::reduce(ops::Reduction::Sum, losses, {}, losses.scalar());
    return reduction == "sum" ? sum : ops::map(Function::Divide, losses.scalar(), {sum, count});
}

Tensor crossEntropy(const Call& call) {
    const Tensor scores = call.self();
    const Tensor target = call[1].tensor();
    const Scalar type = scores.scalar();
    const int classes = ops::axisOf(scores.rank() == 1 ? 0 : 1, scores.rank());
    const Tensor surprise = ops::map(Function::Negate, type, {ops::softmax(scores, classes, true)});
    if (target.shape() == scores.shape() && isInexact(target.scalar())) {
        const Tensor losses = ops::reduce(ops::Reduction::Sum, ops::map(Function::Multiply, type, {surprise, target}),
                                          {Axes{classes}}, type);
        return reducedLoss(call, losses, ops::scalar(losses.count()));
    }
    const Shape expected = ops::lengthsOf(scores.shape(), ops::otherAxes({classes}, scores.rank()));
    if (target.shape() != expected || target.scalar() != Scalar::Int64)
        fail("target must hold int64 classes in the shape {}, or probabilities", ops::tupleText(expected));
    const Tensor counted =
        ops::map(Function::NotEqual, Scalar::Int64, {target, ops::scalar(call["ignore_index"].integer())});
    const Tensor chosen = ops::map(Function::Multiply, Scalar::Int64, {target, counted});
    ops::requireIndices(chosen, 0, scores.shape()[classes]);
    const Tensor picked = ops::Picks::along(surprise, classes, ops::unsqueeze(chosen, classes)).gather();
    return reducedLoss(call,
                       ops::map(Function::Where, type, {counted, ops::select(picked, classes, 0), ops::scalar(false)}),
                       ops::reduce(ops::Reduction::Sum, counted, {}, Scalar::Int64));
}

Tensor oneHot(const Call& call) {
    const Tensor indices = call.self();
    if (indices.scalar() != Scalar::Int64)
        fail("the indices must be int64, not {}", indices.type().name());
    std::int64_t classes = call[1].integer();
    if (classes == -1)
        classes = checkedAdd(ops::integers(ops::reduce(ops::Reduction::Max, indices, {}, Scalar::Int64)).front(), 1);
    ops::requireIndices(indices, 0, classes);
    return ops::cast(ops::oneHot(indices, classes), Scalar::Int64);
}

} // namespace

void addNetworks(BindingTable& table) {
    const Section functional = section(table, "F");
    functional.add("conv2d(input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)", Computed,
                   "Images [N, C, H, W] correlated with filters [O, C / groups, h, w].", convolved);
    functional.add(
        "max_pool2d(input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False)",
        Computed, "The largest of each window, and where it is in its plane.", [](Call& call) -> Value {
            const auto [values, positions] = pooled(call, ops::Pooling::Max);
            const Values both = call.giveEach({asBatchedAs(call.self(), values), asBatchedAs(call.self(), positions)});
            return call["return_indices"].flag() ? make<Tuple>(both) : both.front();
        });
    functional.add("avg_pool2d(input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True)",
                   Computed, "The mean of each window.", [](Call& call) {
                       const auto pooling = call["count_include_pad"].flag() ? ops::Pooling::AverageWithPadding
                                                                             : ops::Pooling::AverageOfImage;
                       return asBatchedAs(call.self(), pooled(call, pooling).values);
                   });
    functional.add("pad(input, pad, mode='constant', value=None)", Copy, "With margins, from the last axis backwards.",
                   padded);
    functional.add("one_hot(tensor, num_classes=-1)", Computed, "A last axis that is 1 at each index.", oneHot);
    functional.add("linear(input, weight, bias=None)", Computed, "input @ weight.T + bias", [](Call& call) {
        const Scalar type = sameType({call.self(), call[1].tensor()});
        const Tensor product = ops::matmul(call.self(), ops::reverseAxes(call[1].tensor()), type);
        return call[2] ? ops::map(Function::Add, type, {product, call[2].tensor()}) : product;
    });
    functional.add("_cross_entropy(input, target, *, ignore_index=-100, reduction='mean')", Computed, "", crossEntropy);
    functional.add(
        "mse_loss(input, target, *, reduction='mean')", Computed, "The squared differences.", [](Call& call) {
            const Scalar type = commonType({call.self(), call[1].tensor()});
            const Tensor gaps = ops::map(Function::Subtract, type, {call.self(), call[1].tensor()});
            return reducedLoss(call, ops::map(Function::Multiply, type, {gaps, gaps}), ops::scalar(gaps.count()));
        });
}

} // namespace loupe::script::torch
