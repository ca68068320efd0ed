#pragma once

#include "engine/collection/collection.h"

#include <map>

namespace loupe {

/// A PyTorch file on its way into another, with its containers, objects and plain values as they are.
class CheckpointRewrite {
public:
    /// Empty unless `file` is one whole checkpoint that can be written again. Its tensors may have been edited.
    static std::optional<CheckpointRewrite> of(const Collection& file, const Job& job);

    /// False for one that is copied as it is stored: quantized, sparse, without values, or an array of NumPy's.
    bool replaces(const std::string& name) const { return m_replaced.contains(name); }

    /// `tensors` has one for each name that it replaces. Call it once. The rest is as for writeTensors.
    void write(
        const std::filesystem::path& path, std::vector<NamedTensor> tensors, const Job& job,
        const std::function<void()>& beforeCommit = [] {});

private:
    std::shared_ptr<const PickledCheckpoint> m_checkpoint;
    std::map<std::string, std::size_t> m_replaced; ///< The number of each one's entry.
};

} // namespace loupe
