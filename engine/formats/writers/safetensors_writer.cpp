#include "engine/formats/safetensors_types.h"
#include "engine/formats/writers/encoders.h"
#include "engine/platform/checked.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe {

std::vector<Content> safetensorsContents(const std::vector<NamedTensor>& tensors, const std::vector<Property>& metadata,
                                         const Job& job) {
    // The widest elements come first, so that each tensor is aligned though the format allows no gaps.
    std::vector<NamedTensor> ordered = tensors;
    std::ranges::stable_sort(ordered, std::greater(),
                             [](const NamedTensor& each) { return each.tensor.type().size(); });

    std::string header = R"({"__metadata__":{)";
    for (const Property& each : metadata.empty() ? std::vector<Property>{{"format", "pt"}} : metadata)
        header += fmt::format("{}:{},", jsonString(each.name), jsonString(each.value));
    header.back() = '}';
    std::vector<Content> parts;
    std::int64_t end = 0;
    for (const auto& [name, tensor] : ordered) {
        const auto* type = std::ranges::find(safetensorsTypes, tensor.type().name(), &SafetensorsType::name);
        if (type == safetensorsTypes.end())
            fail("safetensors has no {}, the type of {}; use .pt or .npz", tensor.type().name(), quote(name));
        if (name == "__metadata__")
            fail("safetensors keeps the name {} for itself", quote(name));
        const std::int64_t begin = std::exchange(end, checkedAdd(end, parts.emplace_back("", tensor, job).size()));
        header += fmt::format(R"(,{}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", jsonString(name),
                              type->tag, fmt::join(tensor.shape(), ","), begin, end);
    }
    header += '}';
    header.append((8 - header.size() % 8) % 8, ' ');
    parts.emplace(parts.begin(), bytesOf<std::uint64_t>(header.size()) + header);
    return parts;
}

} // namespace loupe
