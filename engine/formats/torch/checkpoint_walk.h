#pragma once

#include "engine/formats/format.h"
#include "engine/formats/torch/torch_storage.h"

namespace loupe {

/// A checkpoint's unpickled object, and how to name and resolve what is in it.
struct Checkpoint {
    python::Heap* heap; ///< A file that is read for its structure takes it over.
    python::Value root;
    std::int64_t pickleBytes; ///< Bounds the walk, since shared containers can make endless paths of few bytes.
    StorageResolver resolve;
    std::string prefix;         ///< Starts every name.
    std::string rootName;       ///< For a root that is itself a tensor.
    bool isWhole = true;        ///< As in PickledCheckpoint.
    bool suspectsBytes = false; ///< Whether a long run of bytes may be the model itself, as XGBoost's is.
};

/// Adds every tensor and other value that can be reached, each under the dotted path that leads to it.
void addCheckpoint(Collection& file, const Checkpoint& checkpoint, const Input& input);

} // namespace loupe
