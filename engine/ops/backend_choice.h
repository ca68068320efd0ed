#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loupe::ops {

/// Where kernels are to run.
struct BackendChoice {
    enum class Kind : std::uint8_t { Auto, Cpu, Vulkan };

    /// "auto", "cpu", "vulkan", or "vulkan:N" for one device. Throws for any other.
    static BackendChoice named(std::string_view name);
    std::string name() const;

    Kind kind = Kind::Auto;
    std::optional<int> device = {};

    bool operator==(const BackendChoice&) const = default;
};

} // namespace loupe::ops
