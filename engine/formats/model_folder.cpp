#include "engine/formats/model_folder.h"

#include "engine/formats/registry.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <array>

namespace loupe {
namespace {

/// Those of Transformers come in the order that it prefers. A repository often has the same weights in several of
/// these.
constexpr std::array conventionalNames = {
    "model.safetensors", "model.safetensors.index.json",
    "pytorch_model.bin", "pytorch_model.bin.index.json",
    "model.json", // TensorFlow.js
    "saved_model.pb",    "zarr.json",
    ".zarray",           ".zgroup",
};

std::vector<std::string> namesEndingIn(const std::vector<std::string>& names,
                                       const std::vector<std::string_view>& extensions) {
    std::vector<std::string> matching;
    std::ranges::copy_if(names, std::back_inserter(matching), [&](const std::string& name) {
        const std::string low = lowered(name);
        return std::ranges::any_of(extensions, [&](auto end) { return low.ends_with(fmt::format(".{}", end)); });
    });
    return matching;
}

/// A split GGUF file is opened by its first part.
bool isLaterPart(const std::string& name) {
    return name.ends_with(".gguf") && name.find("-of-") != std::string::npos &&
           name.find("-00001-of-") == std::string::npos;
}

} // namespace

std::filesystem::path findModelIn(const std::filesystem::path& folder) {
    std::error_code problem;
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder, problem))
        if (std::string name = toUtf8(entry.path().filename()); !name.starts_with('.'))
            names.push_back(std::move(name));
    if (problem)
        throw Error(Error::Kind::System, phrase("cannot list the folder: {}", problem.message()));
    std::ranges::sort(names, naturalLess);

    for (const char* name : conventionalNames)
        if (std::filesystem::exists(std::filesystem::symlink_status(folder / name, problem)))
            return folder / name;

    std::vector<std::string> candidates = namesEndingIn(names, {"index.json"});
    if (candidates.empty())
        candidates = namesEndingIn(names, knownExtensions());
    std::erase_if(candidates, isLaterPart);
    if (const auto tables = namesEndingIn(candidates, {"txt", "csv", "tsv"}); tables.size() < candidates.size())
        std::erase_if(candidates, [&](const std::string& name) { return std::ranges::count(tables, name) > 0; });
    if (candidates.empty())
        fail("the folder holds no file of tensors");
    if (candidates.size() > 1)
        fail("the folder holds {} files that could be the model, among them {} and {}; open one of them",
             candidates.size(), quote(candidates[0]), quote(candidates[1]));
    return folder / pathFromUtf8(candidates[0]);
}

} // namespace loupe
