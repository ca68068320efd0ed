#include "app/cli/devices.h"

#include "engine/ops/creation.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/elementwise.h"
#include "engine/ops/host.h"
#include "engine/platform/os/os.h"
#include "engine/platform/parallel.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

#include <cmath>

namespace loupe::cli {
namespace {

using Kind = ops::BackendChoice::Kind;

struct Entry {
    ops::BackendChoice choice;
    kernel::DeviceInfo info;
    std::vector<std::string_view> types = {};
    double epsilon = 0;
    bool keepsSubnormals = false;
};

/// By what the back end does with real kernels, not by what its driver says.
void measure(Entry& entry, ops::Backends& backends) {
    const Job job;
    ops::Dispatcher dispatcher(job, nullptr, &backends);
    dispatcher.choice = entry.choice;
    const std::string_view own = entry.choice.kind == Kind::Cpu ? "cpu" : "vulkan";
    for (int number = 0; number <= static_cast<int>(Scalar::Complex128); ++number) {
        const auto type = static_cast<Scalar>(number);
        const std::vector tensors = {ops::zeros(type, {2})};
        if (backends.pick(entry.choice, kernel::Map{ops::Function::Abs, type}, {tensors, tensors, job})
                .backend->name() == own)
            entry.types.push_back(nameOf(type));
    }
    std::array<float, 64> powers{};
    for (int power = 0; float& value : powers)
        value = std::ldexp(1.0F, power--);
    powers.back() = 0x1p-140F;
    const Tensor steps = ops::fromHost(Scalar::Float32, {std::ssize(powers)}, std::as_bytes(std::span(powers)));
    for (const Element& sum : ops::elements(ops::map(ops::Function::Add, Scalar::Float32, {steps, ops::scalar(1.0)})))
        entry.epsilon = toDouble(sum) > 1 ? toDouble(sum) - 1 : entry.epsilon;
    entry.keepsSubnormals =
        toDouble(ops::elements(ops::map(ops::Function::Add, Scalar::Float32, {steps, steps})).back()) > 0;
}

void writeJson(const Entry& entry, Output& out) {
    const kernel::DeviceInfo& info = entry.info;
    const bool isCpu = entry.choice.kind == Kind::Cpu;
    out.print("\n{{\"backend\": {}, \"name\": {}, \"kind\": {}, \"memory\": {}", jsonString(entry.choice.name()),
              jsonString(info.name), jsonString(isCpu ? "processor" : info.kindName()), info.memory);
    if (!info.unusable.empty())
        return out.print(", \"unusable\": {}}}", jsonString(info.unusable));
    out.print(", \"types\": [\"{}\"], \"float_precision\": {}, \"epsilon\": {}, \"subnormals\": {}",
              fmt::join(entry.types, "\", \""), 1 - std::ilogb(entry.epsilon), entry.epsilon, entry.keepsSubnormals);
    if (!isCpu)
        out.print(", \"driver\": {}, \"vulkan\": {}, \"subgroup_size\": {}, \"largest_binding\": {}, "
                  "\"largest_allocation\": {}, \"timestamps\": {}",
                  jsonString(info.driver), jsonString(info.apiVersion), info.subgroupSize, info.largestBinding,
                  info.largestAllocation, info.hasTimestamps);
    out.write("}");
}

void writeText(const Entry& entry, Output& out) {
    const kernel::DeviceInfo& info = entry.info;
    const auto line = [&](std::string_view label, const std::string& text) { out.print("  {:<9}{}\n", label, text); };
    out.print("{}: {}\n", entry.choice.name(), info.name);
    if (!info.unusable.empty())
        return line("unusable", info.unusable);
    if (entry.choice.kind == Kind::Cpu) {
        line("memory", byteSize(info.memory));
    } else {
        line("kind", fmt::format("{}; {}; Vulkan {}; subgroups of {}", info.kindName(), info.driver, info.apiVersion,
                                 info.subgroupSize));
        line("memory", fmt::format("{}; {} in one tensor; {} in one dispatch", byteSize(info.memory),
                                   byteSize(info.largestAllocation), byteSize(info.largestBinding)));
    }
    line("types", fmt::format("{}", fmt::join(entry.types, " ")));
    line("float32",
         fmt::format("{} bits of precision; epsilon {:.3g}; subnormal numbers {}", 1 - std::ilogb(entry.epsilon),
                     entry.epsilon, entry.keepsSubnormals ? "are kept" : "become zero"));
}

} // namespace

void listDevices(bool json, Output& out) {
    const kernel::DeviceList list = ops::listDevices();
    std::vector<Entry> entries = {
        {{Kind::Cpu}, {.name = counted(threadCount(), "thread"), .memory = os::physicalMemory()}}};
    for (const kernel::DeviceInfo& device : list.devices)
        entries.push_back({{Kind::Vulkan, device.index}, device});

    out.write(json ? "{\"devices\": [" : "");
    for (Entry& entry : entries) {
        try {
            if (ops::Backends backends; entry.info.unusable.empty())
                measure(entry, backends);
        } catch (const std::exception& exception) {
            entry.info.unusable = asError(exception).what();
        }
        out.write(json && &entry != entries.data() ? "," : "");
        (json ? writeJson : writeText)(entry, out);
    }
    if (json)
        out.print("\n]{}}}\n", list.problem.empty() ? "" : ", \"vulkan_problem\": " + jsonString(list.problem));
    else if (!list.problem.empty())
        out.print("Vulkan cannot be used: {}.\n", list.problem);
}

} // namespace loupe::cli
