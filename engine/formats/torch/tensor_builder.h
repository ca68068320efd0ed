#pragma once

#include "engine/formats/torch/torch_storage.h"

namespace loupe {

/// Whether a value in a checkpoint's pickle stands for a tensor, a bare storage or a NumPy array.
bool standsForTensor(const python::Value& value);

/// The Python attributes that were saved with a tensor, or None.
python::Value attributesOf(const python::Value& tensor);

/// Works out the tensor that PyTorch's rebuild functions would make of a value, without calling anything.
/// Whatever is learnt before a fault, such as the type and shape, stays in `entry`.
void describeTensor(TensorEntry& entry, const python::Value& value, const StorageResolver& resolve);

} // namespace loupe
