#pragma once

#include "engine/vulkan/loop_nest.h"

namespace loupe::vulkan {

inline constexpr std::int64_t groupSize = 256;

/// What a shader is given beside its nest.
struct Launch {
    std::string_view shader;
    Scalar type; ///< A compute type.
    std::int64_t groups;
    std::vector<std::int64_t> constants = {};
    std::vector<std::int64_t> settings = {};
    bool continues = false;
};

/// One kernel on its way to a device.
struct Call {
    Device& device;
    const Job& job;
    std::shared_ptr<kernel::Stopwatch> stopwatch = {};
    std::vector<View> inputs = {};
    std::vector<View> outputs = {};
    mutable std::vector<Dispatch> prepared = {};
    mutable std::vector<std::shared_ptr<const Block>> temporaries = {}; ///< So that no other work gets them meanwhile.

    TileLimits limits() const { return {device.info().largestBinding, device.info().mostWork}; }
    View temporary(Scalar type, const Shape& shape, Filling filling = Filling::Blank) const;

    /// Prepares a dispatch. `tile` must be within the limits.
    void launch(const LoopNest& tile, const Launch& launch) const;

    /// Queues what was prepared. Since that has all its memory and pipelines, a kernel that is declined writes nothing.
    void submit() const;
};

} // namespace loupe::vulkan
