#include "engine/vulkan/pipelines.h"

#include "engine/platform/error.h"
#include "engine/platform/file.h"

#include <fmt/ranges.h>

namespace loupe::vulkan {
namespace {

constexpr std::int64_t largestCache = 64 << 20; // Past this, it has gathered the shaders of earlier versions.

std::vector<std::byte> cachedIn(const std::filesystem::path& path) try {
    const File file(path);
    std::vector<std::byte> bytes(file.size() <= largestCache ? file.size() : 0);
    file.read(0, bytes);
    return bytes;
} catch (const Error&) {
    return {};
}

} // namespace

Pipelines::Pipelines(VkDevice device, const Adapter& adapter) : m_device(device) {
    const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
        {{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
         {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, operandSlots, VK_SHADER_STAGE_COMPUTE_BIT}}};
    m_setLayout = make(device, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                        .bindingCount = bindings.size(),
                        .pBindings = bindings.data()});
    VkDescriptorSetLayout set = setLayout();
    m_layout = make(device, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                    {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set});

    if (const std::filesystem::path folder = os::cacheFolder(); !folder.empty())
        m_cacheFile = folder / "tensorloupe" /
                      fmt::format("pipelines-{:x}-{:02x}", adapter.properties.deviceID,
                                  fmt::join(adapter.properties.pipelineCacheUUID, ""));
    const std::vector<std::byte> cached = cachedIn(m_cacheFile); // The driver ignores what is not its own.
    m_cache = make(device, vkCreatePipelineCache, vkDestroyPipelineCache,
                   {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                    .initialDataSize = cached.size(),
                    .pInitialData = cached.data()});
}

VkPipeline Pipelines::of(const Specialization& specialization) {
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_pipelines.find(specialization); known != m_pipelines.end())
        return known->second.get();

    Owned<VkShaderModule>& module = m_modules[specialization.build];
    if (!module) {
        const std::span<const std::uint32_t> code = spirvOf(specialization.build);
        if (code.empty())
            throw std::logic_error("a shader was asked for in a type that it is not built for");
        module = make(m_device, vkCreateShaderModule, vkDestroyShaderModule,
                      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                       .codeSize = code.size_bytes(),
                       .pCode = code.data()});
    }
    std::vector<VkSpecializationMapEntry> entries;
    entries.reserve(specialization.constants.size());
    for (std::uint32_t id = 0; id < specialization.constants.size(); ++id)
        entries.push_back({id, id * 4, 4});
    const VkSpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                         sizeof specialization.constants, specialization.constants.data()};
    const VkComputePipelineCreateInfo creation{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                               .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                         .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                         .module = module.get(),
                                                         .pName = "main",
                                                         .pSpecializationInfo = &constants},
                                               .layout = layout()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(m_device, m_cache.get(), 1, &creation, nullptr, &pipeline));
    m_pipelines[specialization] = {
        pipeline, [device = m_device](VkPipeline owned) { vkDestroyPipeline(device, owned, nullptr); }};
    return pipeline;
}

void Pipelines::save() try {
    const std::scoped_lock lock(m_mutex);
    if (m_cacheFile.empty() || std::exchange(m_saved, m_pipelines.size()) == m_pipelines.size())
        return;
    std::size_t size = 0;
    check(vkGetPipelineCacheData(m_device, m_cache.get(), &size, nullptr));
    std::vector<std::byte> bytes(size);
    check(vkGetPipelineCacheData(m_device, m_cache.get(), &size, bytes.data()));
    create_directories(m_cacheFile.parent_path());
    NewFile file(m_cacheFile);
    file.write(std::span(bytes).first(size));
    file.commit();
} catch (const std::runtime_error&) {
    return;
}

} // namespace loupe::vulkan
