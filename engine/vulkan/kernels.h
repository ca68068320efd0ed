#pragma once

#include "engine/vulkan/call.h"

namespace loupe::vulkan {

// Each is defined in the file of its family. They are only given what fallbackReasonFor() lets through.
void run(const kernel::Map& attributes, const Call& call);
void run(const kernel::Sequence& sequence, const Call& call);
void run(const kernel::Reduce& attributes, const Call& call);
void run(const kernel::CumulativeSum& sum, const Call& call);
void run(const kernel::Softmax& softmax, const Call& call);
void run(const kernel::Gather& gather, const Call& call);
void run(const kernel::Scatter& scatter, const Call& call);
void run(const kernel::MatMul& product, const Call& call);
void run(const kernel::Convolve& convolve, const Call& call);
void run(const kernel::Pool& pool, const Call& call);

// What the kernels above are made of.

/// Elementwise functions that no op has.
enum class Helper : std::uint8_t {
    MultiplyAdd = static_cast<int>(kernel::Function::Where) + 1,
    AddIndex, ///< b + a · stride, where a negative a counts from the length. Those two are the settings.
};

/// The output comes first. The inputs have its shape, or are immediate.
void map(const Call& call, std::variant<kernel::Function, Helper> function, Scalar type, Views views,
         const std::vector<std::int64_t>& settings = {});

void copy(const Call& call, const View& to, const View& from);

/// `output` has length 1 on the reduced axes, as `centres` has.
void reduce(const Call& call, const kernel::Reduce& reduce, const View& output, const View& input,
            const View& centres = {});

/// How a group is divided for lines of that length; see shaders/team.glsl.
struct Teams {
    /// `stride` is that of operand `slot` along the lines.
    Teams(const LoopNest& tile, std::size_t slot, std::int64_t length, std::int64_t stride);

    std::int64_t lanes;
    bool across;
    std::int64_t groups;
};

} // namespace loupe::vulkan
