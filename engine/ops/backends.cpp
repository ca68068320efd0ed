#include "engine/ops/backends.h"

#include "engine/cpu/backend.h"
#include "engine/platform/text.h"
#include "engine/vulkan/backend.h"

#include <charconv>

namespace loupe::ops {
namespace {

using Kind = BackendChoice::Kind;
using kernel::DeviceInfo;

bool isOnlyOnDevice(const Tensor& tensor) {
    return tensor.storage()->residency().side == Residency::Side::Device;
}

std::int64_t bytesOf(const kernel::Operands& operands) {
    std::int64_t bytes = 0;
    for (const auto tensors : {operands.inputs, operands.outputs})
        for (const Tensor& tensor : tensors)
            bytes += tensor.extent().size();
    return bytes;
}

} // namespace

BackendChoice BackendChoice::named(std::string_view name) {
    for (const Kind kind : {Kind::Auto, Kind::Cpu, Kind::Vulkan})
        if (name == BackendChoice{kind}.name())
            return {kind};
    int device = -1;
    std::from_chars(name.data() + (name.find(':') + 1), name.data() + name.size(), device);
    const BackendChoice choice{Kind::Vulkan, device};
    if (device < 0 || name != choice.name())
        fail("{} is no back end; there are auto, cpu, vulkan, and vulkan:N for device N", quote(name));
    return choice;
}

std::string BackendChoice::name() const {
    return device                 ? fmt::format("vulkan:{}", *device)
           : kind == Kind::Vulkan ? "vulkan"
           : kind == Kind::Cpu    ? "cpu"
                                  : "auto";
}

kernel::DeviceList listDevices() {
    return vulkan::listDevices();
}

bool paysOnGpu(const kernel::Attributes& attributes, const kernel::Operands& operands) {
    if (std::ranges::any_of(operands.inputs, isOnlyOnDevice) || std::ranges::any_of(operands.outputs, isOnlyOnDevice))
        return true;
    const bool convolves = std::holds_alternative<kernel::Convolve>(attributes);
    if (operands.outputs[0].scalar() != Scalar::Float32 ||
        (!convolves && !std::holds_alternative<kernel::MatMul>(attributes)))
        return false;
    const Tensor& filters = operands.inputs[1];
    const std::int64_t depth = convolves ? filters.count() / filters.shape()[0] : operands.inputs[0].shape().back();
    const double products = static_cast<double>(operands.outputs[0].count()) * static_cast<double>(depth);
    // Enough for opening the device and making a pipeline, and for each byte that crosses the bus.
    return products >= 0x1p33 && products >= 64.0 * static_cast<double>(bytesOf(operands));
}

Backends::Backends() = default;
Backends::~Backends() = default;

const kernel::DeviceList& Backends::list() {
    if (!m_list)
        m_list = listDevices();
    return *m_list;
}

const DeviceInfo* Backends::bestDevice() {
    const std::vector<DeviceInfo>& devices = list().devices;
    const auto best = std::ranges::min_element(
        devices, {}, [](const DeviceInfo& each) { return std::pair(!each.unusable.empty(), each.kind); });
    return best != devices.end() ? &*best : nullptr;
}

const vulkan::Backend& Backends::backendOf(const DeviceInfo& device) {
    auto open = m_open.find(device.index);
    if (open == m_open.end())
        open = m_open.emplace(device.index, std::make_unique<vulkan::Backend>(device)).first;
    return *open->second;
}

const DeviceInfo& Backends::open(const BackendChoice& choice) {
    const std::vector<DeviceInfo>& devices = list().devices;
    if (devices.empty())
        fail("Vulkan cannot be used: {}", list().problem);
    if (choice.device >= std::ssize(devices))
        fail("there is no device {}; the last is {}", choice.name(), devices.back().backendName());
    const DeviceInfo& device = choice.device ? devices[*choice.device] : *bestDevice();
    if (!device.unusable.empty())
        fail("{} cannot be used: {}", device.name, device.unusable);
    backendOf(device);
    return device;
}

const kernel::Backend* Backends::gpuWorthUsing(const kernel::Attributes& attributes, const kernel::Operands& operands) {
    if (m_autoHasGivenUp || !paysOnGpu(attributes, operands))
        return nullptr;
    const DeviceInfo* device = bestDevice();
    if (!device || !device->unusable.empty() || device->kind == DeviceInfo::Kind::Software ||
        !vulkan::fallbackReasonFor(*device, attributes, operands).empty())
        return nullptr;
    try {
        const vulkan::Backend& backend = backendOf(*device);
        return backend.freeBytes() - bytesOf(operands) > device->memory / 3 ? &backend : nullptr; // Others may grow.
    } catch (const Error&) {
        m_autoHasGivenUp = true;
        return nullptr;
    }
}

Backends::Pick Backends::pick(const BackendChoice& choice, const kernel::Attributes& attributes,
                              const kernel::Operands& operands) {
    if (choice.kind != Kind::Vulkan) {
        const kernel::Backend* gpu = choice.kind == Kind::Auto ? gpuWorthUsing(attributes, operands) : nullptr;
        return {gpu ? gpu : &cpu::backend()};
    }
    const DeviceInfo& device = open(choice);
    const std::string_view fallbackReason = vulkan::fallbackReasonFor(device, attributes, operands);
    return {fallbackReason.empty() ? &backendOf(device) : &cpu::backend(), fallbackReason};
}

void Backends::finish() {
    for (const auto& [index, backend] : m_open)
        backend->finish();
}

bool Backends::forgetLost() {
    const bool any = std::erase_if(m_open, [](const auto& open) { return open.second->isLost(); }) > 0;
    m_autoHasGivenUp = m_autoHasGivenUp || any;
    return any;
}

void Backends::rest() {
    m_weights.dropIdle();
    for (const auto& [index, backend] : m_open)
        backend->rest();
}

} // namespace loupe::ops
