#include "engine/kernel/packing.h"
#include "engine/vulkan/backend.h"

#include <algorithm>

namespace loupe::vulkan {
namespace {

using namespace kernel;

constexpr std::int64_t mostPositions = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t worthKeepingOnHost = 64 << 20;

/// Why one kind of kernel cannot run, once its operands have been found fit.
struct FallbackReasons {
    std::string_view toType(Scalar type) const {
        const Scalar computed = computeType(type);
        if (classOf(computed) == TypeClass::Complex)
            return translatable("no shader takes complex numbers");
        if (computed == Scalar::Float64)
            return device.hasFloat64 ? "" : translatable("the device has no float64");
        return sizeOf(computed) < 8 || device.hasInt64 ? "" : translatable("the device has no 64-bit integers");
    }

    std::string_view toPositions(std::int64_t count, Scalar type) const {
        return count > mostPositions ? translatable("its positions take more than 32 bits") : toType(type);
    }

    std::string_view toWindow(const Window& window) const {
        const Shape& image = operands.inputs[0].shape();
        const auto lengthOf = [&](int side) {
            return image.end()[side - 2] + window[side].before + window[side].after;
        };
        const bool isVast = std::max({lengthOf(0), lengthOf(1), window[0].stride, window[1].stride, window[0].dilation,
                                      window[1].dilation}) > mostPositions / 2;
        return toPositions(isVast ? mostPositions + 1 : image.end()[-2] * image.back(), resultType());
    }

    Scalar resultType() const { return operands.outputs[0].scalar(); }

    std::string_view operator()(const Map& map) const {
        using enum Function;
        const Function function = map.function;
        if (map.type == Scalar::Float64 && (function == Sin || function == Cos || function == Erf || function == Power))
            return translatable("no shader has this function for float64");
        return function == Copy ? "" : toType(map.type);
    }

    std::string_view operator()(const Reduce& reduce) const {
        const bool locates = reduce.reduction == Reduction::ArgMin || reduce.reduction == Reduction::ArgMax;
        return toPositions(locates ? operands.inputs[0].count() / operands.outputs[0].count() : 0, reduce.type);
    }

    std::string_view operator()(const Sequence& sequence) const {
        const bool isWhole = std::holds_alternative<kernel::Sequence::Steps<std::int64_t>>(sequence.steps);
        return toPositions(operands.outputs[0].count(), isWhole ? Scalar::Int64 : Scalar::Float64);
    }

    std::string_view operator()(const Gather& /*gather*/) const {
        const Tensor& table = operands.inputs[0];
        if (table.extent().size() > std::max(worthKeepingOnHost, 64 * operands.outputs[0].bytes()) &&
            table.storage()->residency().side == Residency::Side::Host)
            return translatable("it reads little of a large table that is not on the device");
        return toPositions(table.extent().size() / table.type().size(), Scalar::Int32);
    }

    std::string_view operator()(const Scatter& scatter) const {
        const Tensor& table = operands.outputs[0];
        if (scatter.accumulate && table.type().size() != 4)
            return translatable("a shader can scatter sums only of 32 bits");
        return toPositions(table.extent().size() / table.type().size(), Scalar::Int32);
    }

    std::string_view operator()(const Pool& pool) const {
        const auto& [down, along] = pool.window;
        const Tensor& planes = operands.inputs[0];
        if (const std::string_view fallbackReason = toWindow(pool.window); !fallbackReason.empty())
            return fallbackReason;
        const std::int64_t reach = (down.reach() - 1) * planes.shape()[2] + along.reach();
        return down.size * along.size > 16'384 || reach > device.largestBinding / 2 / planes.type().size()
                   ? translatable("its window is too large for one invocation")
                   : "";
    }

    std::string_view operator()(const Convolve& convolve) const { return toWindow(convolve.window); }
    std::string_view operator()(const CumulativeSum& /*sum*/) const { return toType(resultType()); }
    std::string_view operator()(const Softmax& /*softmax*/) const { return toType(resultType()); }
    std::string_view operator()(const MatMul& /*product*/) const { return toType(resultType()); }
    std::string_view operator()(const auto& /*other*/) const { return translatable("there is no shader for it"); }

    const DeviceInfo& device;
    const Operands& operands;
};

std::string_view reasonInOperand(const DeviceInfo& device, const Tensor& tensor, bool isOutput) {
    const Scalar type = tensor.scalar();
    if (classOf(type) == TypeClass::Complex)
        return translatable("no shader takes complex numbers");
    if (type >= Scalar::Float8E4M3FN && type <= Scalar::Float8E8M0FNU)
        return translatable("no shader takes 8-bit floats");
    const Storage& storage = *tensor.storage();
    if (isOutput && !isAddressable(tensor))
        return storage.inMemory() ? translatable("it writes to elements that are not aligned")
                                  : translatable("it edits a file");
    if (isOutput && isLittleOfHostMemory(tensor))
        return translatable("it writes to little of a large tensor that is not on the device");
    const std::int64_t bytes = isAddressable(tensor) && !isLittleOfHostMemory(tensor)
                                   ? storage.size()
                                   : Packing(tensor).distinct.count() * tensor.type().size();
    return bytes > device.largestAllocation - 256 ? translatable("a tensor is larger than the device can allocate")
                                                  : "";
}

} // namespace

bool isLittleOfHostMemory(const Tensor& tensor) {
    const Storage& storage = *tensor.storage();
    return storage.size() > std::max(worthKeepingOnHost, 64 * tensor.bytes()) &&
           storage.residency().side == Residency::Side::Host;
}

std::string_view fallbackReasonFor(const DeviceInfo& device, const Attributes& attributes, const Operands& operands) {
    if (const std::string_view fallbackReason = std::visit(FallbackReasons{device, operands}, attributes);
        !fallbackReason.empty())
        return fallbackReason;
    for (const bool isOutput : {false, true})
        for (const Tensor& tensor : isOutput ? operands.outputs : operands.inputs)
            if (const std::string_view fallbackReason = reasonInOperand(device, tensor, isOutput);
                !fallbackReason.empty())
                return fallbackReason;
    return {};
}

} // namespace loupe::vulkan
