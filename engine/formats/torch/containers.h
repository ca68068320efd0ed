#pragma once

#include "engine/formats/format.h"

/// The three containers that torch.save has used, newest first.
namespace loupe {

bool isTorchZip(const Input& input);
TensorFile readTorchZip(const Input& input);

bool isTorchLegacy(const Input& input);
TensorFile readTorchLegacy(const Input& input);

TensorFile readTorchTar(const Input& input);

} // namespace loupe
