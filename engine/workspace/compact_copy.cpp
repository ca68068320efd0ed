#include "engine/workspace/compact_copy.h"

#include "engine/analysis/packing.h"
#include "engine/formats/registry.h"
#include "engine/formats/writers/writers.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <map>

namespace loupe {
namespace {

void collectTensors(SavedValue& value, std::map<const Storage*, std::vector<Tensor*>>& views) {
    if (auto* tensor = std::get_if<Tensor>(&value.held))
        views[tensor->storage().get()].push_back(tensor);
    if (auto* sequence = std::get_if<SavedValue::Sequence>(&value.held))
        for (SavedValue& item : sequence->items)
            collectTensors(item, views);
    if (auto* dict = std::get_if<SavedValue::Dict>(&value.held))
        for (SavedValue& item : dict->values)
            collectTensors(item, views);
}

void writeCompactCheckpoint(SavedValue root, const std::filesystem::path& copy, const Job& job) {
    std::map<const Storage*, std::vector<Tensor*>> views;
    collectTensors(root, views);
    for (const auto& each : views) {
        packViews(each.second, job);
        std::map<const Storage*, int> users;
        for (const Tensor* view : each.second)
            ++users[view->storage().get()];
        for (const Tensor* view : each.second)
            if (!view->isPlain() && users[view->storage().get()] > 1)
                fail("tensors that are big-endian, conjugated or negated would lose their ties");
    }
    writeCheckpoint(copy, root, job);
}

std::vector<NamedTensor> readableTensorsOf(const TensorFile& file) {
    std::vector<NamedTensor> tensors;
    for (const TensorEntry& entry : file.tensors) {
        if (!entry.values)
            continue;
        if (!entry.isPlain())
            fail("{} is quantized or sparse, and could not be copied as it is", quote(entry.name));
        tensors.push_back({entry.name, *entry.values});
    }
    return tensors;
}

/// Returns what it could not keep, other than tensors.
std::string writeAgain(const TensorFile& file, const std::filesystem::path& copy, const Job& job) {
    if (file.files.size() > 1)
        fail("a model in shards is not copied whole; open the shard that has the unused bytes");
    const std::vector<NamedTensor> tensors = readableTensorsOf(file);
    if (file.format == "safetensors") {
        writeTensors(copy, WrittenFormat::Safetensors, tensors, job, {.metadata = file.wholeMetadata()});
        return file.omittedProperties == 0 ? "" : translated("The last of the metadata was left out.");
    }
    if (file.format == "npy" || file.format == "npz") {
        writeTensors(copy, file.format == "npy" && file.tensors.size() == 1 ? WrittenFormat::Npy : WrittenFormat::Npz,
                     tensors, job);
        return {};
    }

    std::optional<SavedValue> structure;
    try {
        structure = openTensorFile(file.path, job, Reading::Structure).structure;
    } catch (const Error& error) {
        if (TensorEntry::concernsWholeFile(error))
            throw;
    }
    if (structure) {
        writeCompactCheckpoint(std::move(*structure), copy, job);
        return {};
    }
    SavedValue::Dict dict;
    for (const auto& [name, tensor] : tensors) {
        dict.keys.push_back({name});
        dict.values.push_back({tensor});
    }
    writeCompactCheckpoint({std::move(dict)}, copy, job);
    if (file.format != "pytorch")
        return translated("The copy is a PyTorch file: a dict of the tensors alone.");
    return translated("The original holds objects that cannot be rebuilt, so the copy is a dict of its tensors alone.");
}

} // namespace

std::string writeCompactCopy(const std::filesystem::path& original, const std::filesystem::path& copy, const Job& job) {
    const TensorFile file = openTensorFile(original, job);
    const auto isUnreadable = [](const TensorEntry& entry) { return !entry.values; };
    const auto unreadable = std::ranges::count_if(file.tensors, isUnreadable);
    if (std::error_code absent; equivalent(file.path, copy, absent))
        fail("it would take the place of the original; choose another name");
    std::string remark = writeAgain(file, copy, job);
    if (unreadable > 0)
        remark +=
            (remark.empty() ? "" : " ") + phrase("What cannot be read was left out: {}{}.",
                                                 quote(std::ranges::find_if(file.tensors, isUnreadable)->name),
                                                 unreadable > 1 ? phrase(" and {} more", grouped(unreadable - 1)) : "");
    return remark;
}

} // namespace loupe
