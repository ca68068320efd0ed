#pragma once

#include "engine/training/run_folder.h"
#include "engine/training/snapshot.h"

namespace loupe::training {

/// Reads every value of a checkpoint, once, beside those of the one before it, if that is given.
/// The identities and the progress are left to the caller.
Snapshot measureCheckpoint(const std::filesystem::path& runFolder, const SavedCheckpoint& checkpoint,
                           const Snapshot* earlier, const Job& job);

} // namespace loupe::training
