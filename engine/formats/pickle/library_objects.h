#pragma once

#include "engine/formats/byte_cursor.h"
#include "engine/formats/format.h"
#include "engine/formats/torch/torch_storage.h"

/// The ways in which joblib, JAX and PyTorch put an array into a plain pickle.
namespace loupe {

/// An ObjectWatcher. It turns their arrays into NumPy's, and PyTorch's storages into references, which pickledStorage
/// resolves.
python::Value standardised(python::Object& object, ByteCursor& cursor, python::Heap& heap);

TorchStorage pickledStorage(const python::Persistent& reference, const Input& input);

} // namespace loupe
