#include "engine/formats/writers/checkpoint_rewrite.h"

#include "engine/formats/python/pickler.h"
#include "engine/formats/registry.h"
#include "engine/formats/torch/pickled_checkpoint.h"
#include "engine/formats/writers/torch_archive.h"
#include "engine/platform/paths.h"

#include <unordered_set>

namespace loupe {

std::optional<CheckpointRewrite> CheckpointRewrite::of(const Collection& file, const Job& job) try {
    if (file.format != "pytorch" || file.origins.size() != 1 || file.parts > 1 || file.hasWeightsDecoded)
        return std::nullopt;
    CheckpointRewrite rewrite;
    rewrite.m_checkpoint = openTensorFile(pathFromUtf8(file.key.location), job, OpenMode::Structure).structure;
    file.requireUnchanged();
    const PickledCheckpoint* checkpoint = rewrite.m_checkpoint.get();
    if (!checkpoint || !checkpoint->isWhole || checkpoint->tensors.size() != file.tensors.size())
        return std::nullopt;

    std::unordered_set<python::Value> dropped;
    for (std::size_t number = 0; number < file.tensors.size(); ++number) {
        const TensorEntry& entry = file.tensors[number];
        if (const auto call = entry.isPlain() ? stridedCallOf(checkpoint->tensors[number]) : std::nullopt) {
            rewrite.m_replaced.emplace(entry.name, number);
            dropped.insert(python::itemsOf(*call->arguments).front());
        } else if (entry.values && !StorageReader(entry.values->storage(), job).uneditedSource()) {
            return std::nullopt;
        }
    }
    bool carriesAll = true;
    const auto examine = [&](const python::Value& reference) {
        carriesAll = carriesAll && (dropped.contains(reference) || canCarryOver(reference, checkpoint->storages));
        return python::Value();
    };
    python::pickled(checkpoint->root, examine, job);
    return carriesAll ? std::optional(std::move(rewrite)) : std::nullopt;
} catch (const Error& error) {
    if (TensorEntry::concernsWholeFile(error))
        throw;
    return std::nullopt;
}

void CheckpointRewrite::write(const std::filesystem::path& path, std::vector<NamedTensor> tensors, const Job& job,
                              const std::function<void()>& beforeCommit) {
    writeFile(path, job, [&](NewFile& file) {
        packStorages(tensors, job);
        TorchArchive archive(job);
        std::unordered_set<const python::Value*> done;
        for (const auto& [name, tensor] : tensors)
            if (const auto call = stridedCallOf(m_checkpoint->tensors[m_replaced.at(name)]);
                call && done.insert(call->arguments).second)
                archive.replace(*call, tensor);
        std::vector<ZipMember> members = archive.members(m_checkpoint->root, m_checkpoint->storages);
        double bytes = 0;
        for (const ZipMember& member : members)
            bytes += static_cast<double>(member.content.size());
        job.restart(bytes);
        writeZip(file, std::move(members));
        beforeCommit();
    });
}

} // namespace loupe
