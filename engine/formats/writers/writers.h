#pragma once

#include "engine/formats/saved_value.h"

#include <filesystem>

/// Each writer streams its tensors into a new file beside the target, and then renames that. So a failure loses
/// nothing, and the tensors of a file that is saved over stay readable. The message of an error starts with the path.
namespace loupe {

enum class WrittenFormat : std::uint8_t { Npy, Npz, Safetensors, Pytorch };

/// By the extension.
WrittenFormat writtenFormatOf(const std::filesystem::path& path);

/// Only a PyTorch file keeps which tensors share a storage.
void writeTensors(const std::filesystem::path& path, WrittenFormat format, const std::vector<NamedTensor>& tensors,
                  const Job& job);

/// As torch.save: each view is saved with all of its storage.
void writeCheckpoint(const std::filesystem::path& path, const SavedValue& root, const Job& job);

} // namespace loupe
