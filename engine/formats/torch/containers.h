#pragma once

#include "engine/formats/format.h"

/// The three containers that torch.save has used, newest first.
namespace loupe {

bool isTorchZip(const Input& input);
Collection readTorchZip(const Input& input);

bool isTorchLegacy(const Input& input);
Collection readTorchLegacy(const Input& input);

Collection readTorchTar(const Input& input);

} // namespace loupe
