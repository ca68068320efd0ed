#pragma once

#include "engine/platform/checked.h"
#include "engine/vulkan/device.h"

namespace loupe::vulkan {

/// A tensor as a shader sees it.
struct View {
    /// As in shaders/nest.glsl.
    enum class Access : std::uint8_t {
        Strided,
        Quads,
        Immediate, ///< One value, which travels with the parameters.
        Address,   ///< Each element is its own address.
    };

    std::shared_ptr<const Block> block = {};
    Scalar type = Scalar::Int32;
    Layout layout = {}; ///< In bytes.
    Access access = block ? Access::Strided : Access::Immediate;
    std::uint64_t bits = 0;

    template <typename T>
    static View of(Scalar type, T value) {
        View view{.type = type};
        std::memcpy(&view.bits, &value, sizeof value);
        return view;
    }

    const Shape& shape() const { return layout.shape; }
    std::int64_t stride(int axis) const { return axis < layout.rank() ? layout.strides[axis] / sizeOf(type) : 0; }
    View as(Layout other) const { return {block, type, std::move(other), access, bits}; }
};

using Views = std::array<View, operandSlots>;

/// Loops over up to four operands. Every shader runs one, so one rule cuts all kernels to the limits of a device.
struct LoopNest {
    enum class Role : std::uint8_t {
        Parallel,
        Serial, ///< Its positions are joined into one result.
        Whole,  ///< It cannot be cut.
    };

    /// Strides and offsets count elements.
    struct Axis {
        std::int64_t length = 1;
        std::array<std::int64_t, operandSlots> strides = {};
        Role role = Role::Parallel;
        std::int64_t start = 0;
    };

    struct Operand {
        std::shared_ptr<const Block> block;
        Scalar type;
        View::Access access;
        std::uint64_t bits;
        std::int64_t offset;
        std::optional<Range> window = {}; ///< The elements to bind, if not those that the axes reach.
    };

    explicit LoopNest(const Views& views);
    static Operand operandOf(const View& view);
    static Axis axisOf(const Views& views, int axis, std::int64_t length, Role role);

    /// Adds the axes of `shape` that are wanted, merged. They keep their order, or take that of one operand's strides.
    void addAxes(const Views& views, const Shape& shape, Role role, std::optional<std::size_t> inOrderOf,
                 const std::function<bool(int)>& wanted = {});

    /// The positions of the axes in that role that are not named, or of all that are.
    std::int64_t count(Role role) const;
    std::int64_t work(std::optional<Role> role = {}) const;
    /// The elements of an operand that its axes reach.
    Range reach(std::size_t slot) const;
    /// Whether an earlier tile has begun its results.
    bool continues() const;
    LoopNest narrowed(std::size_t axis, std::int64_t start, std::int64_t length) const;

    std::array<Operand, operandSlots> operands;
    std::vector<Axis> named; ///< Those that the shader knows by their place.
    std::vector<Axis> others;
};

struct TileLimits {
    std::int64_t bytes;
    std::int64_t work;
    std::int64_t serial = largestSize;
    bool inOrder = false; ///< Whether the tiles must follow one another in row-major order.
};

/// Halves the nest until each tile is within the limits. Of tiles that share results, the first comes first.
void forEachTile(const LoopNest& nest, const TileLimits& limits, const std::function<void(const LoopNest&)>& visit);

} // namespace loupe::vulkan
