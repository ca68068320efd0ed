#include "engine/ops/windows.h"
#include "engine/ops/gradients/gradient.h"
#include "engine/ops/indexing.h"
#include "engine/ops/products.h"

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

/// A convolution too: the batch is summed over as channels are, and the gradient is the window.
Tensor filterGradient(const Tensor& images, const Tensor& gradient, const kernel::Convolve& convolve) {
    const Shape& shape = images.shape();
    const std::int64_t channels = shape[1] / convolve.groups;
    const Tensor grouped = reshape(images, {shape[0], convolve.groups, channels, shape[2], shape[3]});
    Window window = convolve.window;
    for (kernel::WindowAxis& axis : window)
        std::swap(axis.stride, axis.dilation);
    const Tensor sums =
        ops::convolve(reshape(swapAxes(grouped, 0, 2), {channels, convolve.groups * shape[0], shape[2], shape[3]}),
                      swapAxes(gradient, 0, 1), window, convolve.groups, gradient.scalar());
    return narrow(narrow(swapAxes(sums, 0, 1), 2, 0, window[0].size), 3, 0, window[1].size);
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
