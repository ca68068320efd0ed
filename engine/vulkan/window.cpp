#include "engine/vulkan/window.h"

#include "engine/vulkan/kernels.h"

namespace loupe::vulkan {

void slideWindow(LoopNest& nest, const kernel::Window& window, const View& result, const View& image,
                 LoopNest::Role ofTaps) {
    nest.named.resize(4);
    for (const int side : {0, 1}) {
        const int axis = image.layout.rank() - 2 + side;
        const std::int64_t pixel = image.stride(axis);
        nest.named[side] = {result.shape()[axis], {result.stride(axis), 0, pixel * window[side].stride}};
        nest.named[2 + side] = {window[side].size, {0, 0, pixel * window[side].dilation}, ofTaps};
        nest.operands[2].offset -= pixel * window[side].before;
    }
}

std::vector<std::int64_t> settingsOf(const kernel::Window& window, const View& image) {
    const auto& [down, along] = window;
    return {image.shape().end()[-2], image.shape().back(), down.stride,  along.stride, down.dilation,
            along.dilation,          down.before,          along.before, down.after,   along.after};
}

void run(const kernel::Pool& pool, const Call& call) {
    const Views views = {call.outputs[0], call.outputs.size() > 1 ? call.outputs[1] : View(), call.inputs[0]};
    LoopNest nest(views);
    slideWindow(nest, pool.window, views[0], views[2], LoopNest::Role::Whole);
    for (const int side : {0, 1})
        nest.named[side].strides[1] = views[1].stride(1 + side);
    nest.others = {LoopNest::axisOf(views, 0, views[0].shape()[0], LoopNest::Role::Parallel)};
    forEachTile(nest, call.limits(), [&](const LoopNest& tile) {
        call.launch(tile, {"pool",
                           views[0].type,
                           divideRoundingUp(tile.work(LoopNest::Role::Parallel), groupSize),
                           {static_cast<int>(pool.pooling)},
                           settingsOf(pool.window, views[2])});
    });
}

} // namespace loupe::vulkan
