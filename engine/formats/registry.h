#pragma once

#include "engine/formats/raw_bytes.h"
#include "engine/formats/tensor_file.h"

namespace loupe {

/// Indexes a file, a shard index or a model's folder. The message of an error starts with the path.
TensorFile openTensorFile(const std::filesystem::path& path, const Job& job, Reading reading = Reading::Entries);

/// Indexes one shard of a model. The message of an error is only the cause.
TensorFile openShard(const std::filesystem::path& path, const Job& job);

/// The usual extensions of the files that can be opened, without the dot.
std::vector<std::string_view> knownExtensions();

/// Any file as the one tensor that the user says it is.
TensorFile openRawFile(const std::filesystem::path& path, const RawLayout& layout, const Job& job);

/// Rows of numbers, as a spreadsheet copies them, as a file that is only in memory.
TensorFile openTable(std::string_view text, const std::string& name, const Job& job);

} // namespace loupe
