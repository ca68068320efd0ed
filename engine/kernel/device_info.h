#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace loupe::kernel {

/// What a driver says of one device.
struct DeviceInfo {
    enum class Kind : std::uint8_t { Discrete, Integrated, Virtual, Software }; ///< The most welcome first.

    int index = 0;
    std::string name;
    std::string driver;
    std::string apiVersion;
    Kind kind = Kind::Software;
    std::string unusable; ///< What it lacks. Empty if nothing.

    bool hasFloat64 = false;
    bool hasInt64 = false;
    bool hasTimestamps = false;
    bool tellsBudget = false; ///< How much of its memory other programs leave.
    int subgroupSize = 0;
    std::int64_t memory = 0;
    std::int64_t largestAllocation = 0;
    std::int64_t largestBinding = 0; ///< What one shader can reach of one operand.
    std::int64_t mostWork = 0; ///< The elements of one dispatch, so that it ends before the system resets the device.

    bool operator==(const DeviceInfo&) const = default;

    std::string backendName() const { return "vulkan:" + std::to_string(index); }
    std::string_view kindName() const {
        return kind == Kind::Discrete     ? "discrete GPU"
               : kind == Kind::Integrated ? "integrated GPU"
               : kind == Kind::Virtual    ? "virtual GPU"
                                          : "software";
    }
};

struct DeviceList {
    std::vector<DeviceInfo> devices;
    std::string problem; ///< Why there are none.
};

} // namespace loupe::kernel
