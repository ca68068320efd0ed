#pragma once

#include "engine/formats/torch/torch_storage.h"

namespace loupe {

/// Whether a value in a checkpoint's pickle stands for a tensor, a bare storage or a NumPy array.
bool standsForTensor(const python::Value& value);

/// Whether it is a DTensor, of which a file has only one rank's part.
bool isDistributed(const python::Value& tensor);

/// The places in a pickle that make an ordinary tensor, also within a parameter or a subclass.
struct StridedCall {
    python::Value* callable;
    python::Value* arguments;
    python::Value* parameterRequiresGrad; ///< Null unless it is a parameter.
};

std::optional<StridedCall> stridedCallOf(const python::Value& tensor);

/// The Python attributes that were saved with a tensor, or None.
python::Value attributesOf(const python::Value& tensor);

/// Works out the tensor that PyTorch's rebuild functions would make of a value, without calling anything.
/// Whatever is learnt before a fault, such as the type and shape, stays in `entry`.
void describeTensor(TensorEntry& entry, const python::Value& value, const StorageResolver& resolve);

} // namespace loupe
