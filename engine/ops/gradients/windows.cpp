#include "engine/ops/windows.h"
#include "engine/ops/gradients/gradient.h"
#include "engine/ops/indexing.h"
#include "engine/ops/products.h"
#include "engine/ops/reductions.h"

namespace loupe::ops {
namespace {

/// The reverse of sliding a window: `underTap(row, column)` is added to the pixels that this tap of the window saw.
Tensor addedUnderTaps(Scalar type, const Shape& images, const Window& window,
                      const std::function<Tensor(std::int64_t, std::int64_t)>& underTap) {
    const auto& [down, across] = window;
    const Tensor padded = zeros(
        type, {images[0], images[1], down.before + images[2] + down.after, across.before + images[3] + across.after});
    for (std::int64_t row = 0; row < down.size; ++row) {
        for (std::int64_t column = 0; column < across.size; ++column) {
            const Tensor values = underTap(row, column);
            const Tensor seen =
                padded.viewAs(padded.layout()
                                  .sliced(2, row * down.dilation, values.shape()[2], down.stride)
                                  .sliced(3, column * across.dilation, values.shape()[3], across.stride));
            mapInto(seen, Function::Add, type, {seen, values});
        }
    }
    return narrow(narrow(padded, 2, down.before, images[2]), 3, across.before, images[3]);
}

/// Into how many equal parts to cut a batch, so that their gradients of so many weights are enough work for a GPU.
std::int64_t partsOfBatch(std::int64_t batch, std::int64_t weights) {
    constexpr std::int64_t enoughResults = 1 << 18;
    std::int64_t parts = std::max<std::int64_t>(std::min(enoughResults / std::max<std::int64_t>(weights, 1), batch), 1);
    while (batch % parts != 0)
        --parts;
    return parts;
}

/// A convolution too: the batch is summed over as channels are, and the gradient is the window. That has few results
/// and long sums, so parts of the batch are taken as further groups, and added afterwards.
Tensor filterGradient(const Tensor& images, const Tensor& gradient, const kernel::Convolve& convolve) {
    const Shape& shape = images.shape();
    const Shape& made = gradient.shape();
    const std::int64_t channels = shape[1] / convolve.groups;
    Window window = convolve.window;
    const std::int64_t parts = partsOfBatch(shape[0], made[1] * channels * window[0].size * window[1].size);
    const std::int64_t each = shape[0] / parts;
    for (kernel::WindowAxis& axis : window)
        std::swap(axis.stride, axis.dilation);
    const Tensor byChannel =
        permute(reshape(images, {parts, each, convolve.groups, channels, shape[2], shape[3]}), {3, 0, 2, 1, 4, 5});
    const Tensor byFilter = swapAxes(reshape(gradient, {parts, each, made[1], made[2], made[3]}), 1, 2);
    const Tensor all = ops::convolve(reshape(byChannel, {channels, convolve.groups * shape[0], shape[2], shape[3]}),
                                     reshape(byFilter, {parts * made[1], each, made[2], made[3]}), window,
                                     parts * convolve.groups, gradient.scalar());
    const Tensor taps = narrow(narrow(all, 2, 0, window[0].size), 3, 0, window[1].size);
    const Tensor ofParts = reshape(taps, {channels, parts, made[1], window[0].size, window[1].size});
    return swapAxes(reduce(Reduction::Sum, ofParts, {Axes{1}}, gradient.scalar()), 0, 1);
}

} // namespace

Tensor convolveTransposed(const Tensor& results, const Tensor& filters, Window window, std::int64_t groups,
                          std::array<std::int64_t, 2> size, Scalar type) {
    const Shape& shape = results.shape();
    if (results.rank() != 4 || filters.rank() != 4 || groups < 1 || shape[1] != filters.shape()[0] ||
        shape[1] % groups != 0)
        fail("filters of shape {} in {} groups do not fit images of shape {}", tupleText(filters.shape()), groups,
             tupleText(shape));
    window[0].size = filters.shape()[2];
    window[1].size = filters.shape()[3];
    const std::int64_t perGroup = shape[1] / groups;
    const std::int64_t channels = filters.shape()[1];
    const Tensor rows = reshape(contiguous(results, type), {shape[0], groups, perGroup, shape[2] * shape[3]});
    return addedUnderTaps(type, {shape[0], groups * channels, size[0], size[1]}, window, [&](auto row, auto column) {
        const Tensor tap = select(select(filters, 3, column), 2, row);
        const Tensor weights = swapAxes(reshape(tap, {groups, perGroup, channels}), 1, 2);
        return reshape(perGroup == 1 ? map(Function::Multiply, type, {weights, rows}) : matmul(weights, rows, type),
                       {shape[0], groups * channels, shape[2], shape[3]});
    });
}

Pullback pullbackOf(const kernel::Convolve& convolve, Forward& forward) {
    if (forward.wanted == 1)
        return [=, images = forward.input(0)](const Term& g) { return filterGradient(*images, g, convolve); };
    return [=, filters = forward.input(1), shape = forward.inputs[0].shape()](const Term& g) {
        return convolveTransposed(g, *filters, convolve.window, convolve.groups, {shape[2], shape[3]},
                                  g.tensor().scalar());
    };
}

Pullback pullbackOf(const kernel::Pool& pool, Forward& forward) {
    const Shape planes = forward.inputs[0].shape();
    if (pool.pooling == Pooling::Max)
        return [=, positions = forward.output(1)](const Term& g) {
            const Tensor sums = zeros(g.tensor().scalar(), {planes[0], planes[1] * planes[2]});
            Picks::along(sums, 1, reshape(*positions, {planes[0], -1})).scatter(reshape(g, {planes[0], -1}), true);
            return reshape(sums, planes);
        };
    return [=](const Term& g) {
        const Scalar type = g.tensor().scalar();
        Term shares = g.with(unsqueeze(g, 0)) / static_cast<double>(pool.window[0].size * pool.window[1].size);
        if (pool.pooling == Pooling::AverageOfImage) {
            const Tensor ones = full(type, {1, 1, planes[1], planes[2]}, true);
            shares = shares / ops::pool(ones, Pooling::AverageWithPadding, pool.window).values;
        }
        return select(addedUnderTaps(type, {1, planes[0], planes[1], planes[2]}, pool.window,
                                     [&](auto, auto) -> Tensor { return shares; }),
                      0, 0);
    };
}

} // namespace loupe::ops
