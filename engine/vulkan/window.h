#pragma once

#include "engine/vulkan/loop_nest.h"

/// The host's side of shaders/window.glsl. The last two axes of each view are those of an image.
namespace loupe::vulkan {

/// Names the four axes of a window. The result is operand 0, and the image is operand 2.
void slideWindow(LoopNest& nest, const kernel::Window& window, const View& result, const View& image,
                 LoopNest::Role ofTaps);

std::vector<std::int64_t> settingsOf(const kernel::Window& window, const View& image);

} // namespace loupe::vulkan
