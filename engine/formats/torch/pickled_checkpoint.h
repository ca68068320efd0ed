#pragma once

#include "engine/formats/torch/torch_storage.h"

#include <unordered_map>

namespace loupe {

/// What torch.save was given, as inert values, from which it can be loaded or written again.
struct PickledCheckpoint {
    python::Heap heap;
    python::Value root;
    std::int64_t pickleBytes = 0;
    bool isWhole = true;                ///< False if the file needs more than this, as TorchScript needs its code.
    std::vector<python::Value> tensors; ///< The value that each entry of the file is made from.
    std::unordered_map<python::Value, TorchStorage> storages; ///< By the references to them.
};

} // namespace loupe
