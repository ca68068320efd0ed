#pragma once

#include "engine/formats/format.h"

/// The three containers that torch.save has used, newest first.
namespace loupe {

bool isTorchZip(const Input& input);
Collection readTorchZip(const Input& input);

/// An archive that lies within `file`. All names start with `prefix`, unless that is empty.
Collection readTorchZipIn(const OriginPtr& file, SourcePtr archive, const std::string& prefix, const Job& job);

bool isTorchLegacy(const Input& input);
Collection readTorchLegacy(const Input& input);

Collection readTorchTar(const Input& input);

} // namespace loupe
