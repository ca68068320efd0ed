#include "engine/convert/compact_copy.h"

#include "engine/formats/registry.h"
#include "engine/formats/writers/checkpoint_rewrite.h"
#include "engine/formats/writers/writers.h"
#include "engine/health/storage_survey.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe {
namespace {

std::vector<NamedTensor> readableTensorsOf(const Collection& file, const Job& job) {
    const StorageSurvey storages = surveyStorages(file, job);
    std::vector<NamedTensor> tensors;
    for (std::size_t number = 0; number < file.tensors.size(); ++number) {
        const TensorEntry& entry = file.tensors[number];
        if (!entry.values)
            continue;
        if (!entry.isPlain())
            fail("{} is quantized or sparse, and could not be copied as it is", quote(entry.name));
        const FindingKinds found = storages.entries[number].findings;
        if (!entry.values->isPlain() && (found.has(FindingKind::Tied) || found.has(FindingKind::Overlap)))
            fail("tensors that are big-endian, conjugated or negated would lose their ties");
        tensors.push_back({entry.name, *entry.values});
    }
    return tensors;
}

/// Returns what it could not keep.
std::vector<std::string> writeAgain(const Collection& file, const std::filesystem::path& copy, const Job& job) {
    std::vector<NamedTensor> tensors = readableTensorsOf(file, job);
    if (std::optional<CheckpointRewrite> rewrite = CheckpointRewrite::of(file, job)) {
        std::erase_if(tensors, [&](const NamedTensor& each) { return !rewrite->replaces(each.name); });
        rewrite->write(copy, std::move(tensors), job);
        return {};
    }
    std::vector<std::string> remarks;
    if (file.format == "safetensors") {
        writeTensors(copy, WrittenFormat::Safetensors, tensors, job, {.metadata = file.wholeMetadata()});
        if (file.omittedProperties > 0)
            remarks.push_back(translated("The last of the metadata was left out."));
    } else if (file.format == "npy" || file.format == "npz") {
        writeTensors(copy, file.format == "npy" && file.tensors.size() == 1 ? WrittenFormat::Npy : WrittenFormat::Npz,
                     tensors, job);
    } else {
        writeTensors(copy, WrittenFormat::Pytorch, tensors, job);
        remarks.push_back(
            file.format != "pytorch"
                ? translated("The copy is a PyTorch file: a dict of the tensors alone.")
                : translated(
                      "The original cannot be written again as it is, so the copy is a dict of its tensors alone."));
    }
    if (const auto unreadable = std::ssize(file.tensors) - std::ssize(tensors); unreadable > 0)
        remarks.push_back(phrase(
            "What cannot be read was left out: {}{}.",
            quote(std::ranges::find_if(file.tensors, [](const TensorEntry& entry) { return !entry.values; })->name),
            unreadable > 1 ? phrase(" and {} more", grouped(unreadable - 1)) : ""));
    return remarks;
}

} // namespace

std::string writeCompactCopy(const std::filesystem::path& original, const std::filesystem::path& copy, const Job& job) {
    const Collection file = openTensorFile(original, job, OpenMode::Stored);
    if (std::error_code absent; equivalent(pathFromUtf8(file.key.location), copy, absent))
        fail("it would take the place of the original; choose another name");
    if (file.origins.size() > 1)
        fail("a model in shards is not copied whole; open the shard that has the unused bytes");
    return fmt::to_string(fmt::join(writeAgain(file, copy, job), " "));
}

} // namespace loupe
