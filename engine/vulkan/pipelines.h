#pragma once

#include "engine/vulkan/instance.h"
#include "engine/vulkan/shaders.h"

#include <array>
#include <filesystem>
#include <map>
#include <mutex>

namespace loupe::vulkan {

inline constexpr std::size_t operandSlots = 4;

/// A shader with all its choices made, so that the driver compiles only what they leave of it.
struct Specialization {
    Build build;
    std::array<std::uint32_t, 18> constants;

    auto operator<=>(const Specialization&) const = default;
};

/// Makes each pipeline on its first use, and keeps the driver's cache of them on disk. Thread-safe.
class Pipelines {
public:
    Pipelines(VkDevice device, const Adapter& adapter);

    /// All shaders have the same: a nest's parameters, and an array of operands.
    VkDescriptorSetLayout setLayout() const { return m_setLayout.get(); }
    VkPipelineLayout layout() const { return m_layout.get(); }

    VkPipeline of(const Specialization& specialization);

    /// Does nothing if none is new. A cache that cannot be written only costs time.
    void save();

private:
    VkDevice m_device;
    std::filesystem::path m_cacheFile;
    Owned<VkDescriptorSetLayout> m_setLayout;
    Owned<VkPipelineLayout> m_layout;
    Owned<VkPipelineCache> m_cache;
    std::mutex m_mutex;
    std::map<Build, Owned<VkShaderModule>> m_modules;
    std::map<Specialization, Owned<VkPipeline>> m_pipelines;
    std::size_t m_saved = 0;
};

} // namespace loupe::vulkan
