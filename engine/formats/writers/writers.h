#pragma once

#include "engine/collection/property.h"
#include "engine/formats/saved_value.h"

#include <filesystem>
#include <set>

/// Each writer streams its tensors into a new file beside the target, and then renames that. So a failure loses
/// nothing, and the tensors of a file that is saved over stay readable. The message of an error starts with the path.
namespace loupe {

enum class WrittenFormat : std::uint8_t { Npy, Npz, Safetensors, Pytorch, Csv };

/// By the extension.
WrittenFormat writtenFormatOf(const std::filesystem::path& path);

bool canWrite(WrittenFormat format, Scalar type);

/// Whether its offset and strides are whole elements, and none negative, as those in a PyTorch file must be.
bool liesInWholeElements(const Tensor& tensor);

bool canShareInPytorch(const Tensor& tensor);

/// Moves the views to storages that hold nothing else, since a PyTorch file has the whole of each. Ties stay.
void packStorages(std::span<NamedTensor> tensors, const Job& job);

struct WriteOptions {
    std::vector<Property> metadata;       ///< For safetensors.
    std::vector<std::string> columnNames; ///< For CSV of one tensor.
    std::set<std::string> requiringGrad;  ///< For PyTorch.
    std::function<void()> beforeCommit;   ///< It may throw, to leave the target as it was.
};

/// Only a PyTorch file keeps which tensors share a storage. None has an element that is in none of the tensors.
void writeTensors(const std::filesystem::path& path, WrittenFormat format, const std::vector<NamedTensor>& tensors,
                  const Job& job, const WriteOptions& options = {});

/// As torch.save: each view is saved with all of its storage.
void writeCheckpoint(const std::filesystem::path& path, const SavedValue& root, const Job& job);

} // namespace loupe
