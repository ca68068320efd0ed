#pragma once

#include "engine/training/snapshot.h"

/// Snapshots in the user's cache folder, by the identity of their checkpoints. It only saves time, so nothing here
/// fails.
namespace loupe::training {

std::optional<Snapshot> cachedSnapshot(std::uint64_t identity);
void cacheSnapshot(const Snapshot& snapshot);

} // namespace loupe::training
