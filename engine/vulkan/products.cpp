#include "engine/vulkan/kernels.h"
#include "engine/vulkan/window.h"

namespace loupe::vulkan {
namespace {

using Role = LoopNest::Role;

// As in shaders/product.comp.
enum ProductSlot : std::uint8_t { Result, Left, Right };
enum Named : std::uint8_t { Down, Along, TapDown, TapAlong, Row, Channel };

constexpr std::int64_t mostDepth = 8192;        // lavapipe ends a shader's loops after 65,535 turns in all.
constexpr std::int64_t productsPerElement = 64; // What takes about as long as one element of an elementwise op.

/// Then each invocation works out one result by itself, and fetches both factors of every product.
bool isThinProduct(const LoopNest& tile) {
    const std::int64_t rows = tile.named[Row].length;
    const std::int64_t columns = tile.named[Down].length * tile.named[Along].length;
    return std::min(rows, columns) < 8 || tile.work(Role::Serial) < 8 || rows * columns < 512;
}

void multiply(const Call& call, const LoopNest& nest, const std::vector<std::int64_t>& window) {
    const Scalar type = nest.operands[Result].type;
    const bool convolves = !window.empty();
    const auto launch = [&](const LoopNest& tile) {
        const auto& axes = tile.named;
        const std::int64_t rows = axes[Row].length;
        const std::int64_t columns = axes[Down].length * axes[Along].length;
        const std::int64_t matrices = tile.count(Role::Parallel);
        const std::int64_t side = axes[TapDown].length;

        // Large tiles reuse more of what they fetch, but there must be enough of them for all of a GPU.
        const bool isThin = isThinProduct(tile);
        const bool isAmple = sizeOf(type) == 4 && matrices * rows * columns >= 1 << 20;
        const auto quadsFor = [&](std::int64_t length) -> std::int64_t {
            return isThin ? 0 : isAmple && length > 64 ? 2 : 1;
        };
        const std::int64_t groups = isThin ? divideRoundingUp(matrices * rows * columns, groupSize)
                                           : matrices * divideRoundingUp(rows, 64 * quadsFor(rows)) *
                                                 divideRoundingUp(columns, 64 * quadsFor(columns));
        const bool leftIsDeep = isThin || convolves || axes[Channel].strides[Left] == 1;
        const bool rightIsDeep = !isThin && !convolves && axes[Channel].strides[Right] == 1;
        call.launch(tile, {"product",
                           type,
                           groups,
                           {quadsFor(rows), quadsFor(columns), convolves,
                            side == axes[TapAlong].length && side <= 7 ? side : 0, leftIsDeep, rightIsDeep},
                           window,
                           tile.continues()});
    };
    TileLimits limits = call.limits();
    limits.serial = mostDepth;
    limits.work *= productsPerElement;
    forEachTile(nest, limits, [&](const LoopNest& tile) {
        if (isThinProduct(tile))
            forEachTile(tile, call.limits(), launch);
        else
            launch(tile);
    });
}

} // namespace

void run(const kernel::MatMul& /*product*/, const Call& call) {
    const Views views = {call.outputs[0], call.inputs[0], call.inputs[1]};
    const auto& [result, left, right, unused] = views;
    const int down = result.layout.rank() - 2;
    const int along = down + 1;
    LoopNest nest(views);
    nest.named.resize(Channel + 1);
    nest.named[Along] = {result.shape()[along], {result.stride(along), 0, right.stride(along)}};
    nest.named[Row] = {result.shape()[down], {result.stride(down), left.stride(down)}};
    nest.named[Channel] = {left.shape()[along], {0, left.stride(along), right.stride(down)}, Role::Serial};
    nest.addAxes(views, result.shape(), Role::Parallel, Result, [&](int axis) { return axis < down; });
    multiply(call, nest, {});
}

void run(const kernel::Convolve& convolve, const Call& call) {
    const View& result = call.outputs[0];
    const View& images = call.inputs[0];
    const View& filters = call.inputs[1];
    const std::int64_t rows = filters.shape()[0] / convolve.groups;
    const std::int64_t channels = filters.shape()[1];
    LoopNest nest({result, filters, images});
    slideWindow(nest, convolve.window, result, images, Role::Serial);
    nest.named[TapDown].strides[Left] = filters.stride(2);
    nest.named[TapAlong].strides[Left] = filters.stride(3);
    nest.named.push_back({rows, {result.stride(1), filters.stride(0)}});
    nest.named.push_back({channels, {0, filters.stride(1), images.stride(1)}, Role::Serial});
    nest.others = {{result.shape()[0], {result.stride(0), 0, images.stride(0)}},
                   {convolve.groups, {rows * result.stride(1), rows * filters.stride(0), channels * images.stride(1)}}};
    multiply(call, nest, settingsOf(convolve.window, images));
}

} // namespace loupe::vulkan
