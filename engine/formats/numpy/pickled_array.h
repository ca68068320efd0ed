#pragma once

#include "engine/collection/collection.h"
#include "engine/formats/python/value.h"

namespace loupe {

bool isPickledArray(const python::Value& value);
bool isMaskedArray(const python::Value& value);
bool isPickledScalar(const python::Value& value);

// Of a numpy.dtype.
std::int64_t pickledItemSize(const python::Value& type);
bool holdsObjects(const python::Value& type);

/// Of a structured array, each named by its suffix. Empty for any other array.
std::vector<TensorEntry> fieldsOfPickledArray(const python::Object& object);

/// Describes a NumPy array or scalar inside a pickle, such as a training checkpoint's.
void describePickledArray(TensorEntry& entry, const python::Object& object);
void describePickledMask(TensorEntry& entry, const python::Object& object);

} // namespace loupe
