#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace loupe {

class History;
class Job;

struct BackendComparison {
    /// A node of the console's graph that ran kernels.
    struct Op {
        std::string name;
        std::string source;
        std::string shape;
        std::int64_t runs;
        double cpuSeconds;
        double deviceSeconds = 0;
        /// Of its first run: the largest difference, over the largest finite magnitude on the CPU. It is infinite
        /// if they differ in a shape or in what is not finite, and empty if the CPU's result was too large to keep.
        std::optional<double> error = {};
        std::string fallback = {};
    };

    std::string device;
    bool isSoftware = false;
    bool diverged = false; ///< Whether the script took another way on the device. The ops after that are left out.
    std::vector<Op> ops;
};

/// Runs the steps before the history's position again: on the CPU, and then on the chosen Vulkan device or the best.
BackendComparison compareBackends(History& history, const Job& job);

} // namespace loupe
