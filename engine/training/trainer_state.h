#pragma once

#include "engine/training/run_folder.h"
#include "engine/training/snapshot.h"

/// What a trainer writes beside the tensors. None of it is needed, so what cannot be read is left out.
namespace loupe::training {

/// From Transformers' trainer_state.json, or else from values such as `step` and `loss` in the checkpoint's own files.
Progress progressOf(const SavedCheckpoint& checkpoint, const Job& job);

/// Every step that trainer_state.json has logged so far.
std::vector<Progress> logOf(const SavedCheckpoint& checkpoint, const Job& job);

/// From config.json.
std::string modelTypeOf(const SavedCheckpoint& checkpoint, const Job& job);

} // namespace loupe::training
