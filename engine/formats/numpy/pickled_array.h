#pragma once

#include "engine/collection/collection.h"
#include "engine/formats/python/value.h"

namespace loupe {

bool isPickledArray(const python::Value& value);
bool isMaskedArray(const python::Value& value);
bool isPickledScalar(const python::Value& value);

/// Describes a NumPy array or scalar inside a pickle, such as a training checkpoint's.
void describePickledArray(TensorEntry& entry, const python::Object& object);
void describePickledMask(TensorEntry& entry, const python::Object& object);

} // namespace loupe
