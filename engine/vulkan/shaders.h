#pragma once

#include "engine/tensor/dtype.h"

#include <cstdint>
#include <span>

namespace loupe::vulkan {

/// One compilation of shaders/SHADER.comp.
struct Build {
    std::string_view shader;
    Scalar type;  ///< That it computes in.
    bool isMixed; ///< Whether it can cast between floats and 64-bit types.

    auto operator<=>(const Build&) const = default;
};

/// Empty if there is no such build.
std::span<const std::uint32_t> spirvOf(const Build& build);

} // namespace loupe::vulkan
