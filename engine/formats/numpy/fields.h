#pragma once

#include "engine/formats/numpy/numpy_type.h"
#include "engine/formats/python/value.h"

namespace loupe {

/// A part of an array's element that becomes one tensor. An array that is not structured has a single one.
struct Field {
    std::string name;
    NumpyType type;
    Layout within; ///< Its place in one element, with the axes of the sub-arrays that it lies in.
};

/// Appends the fields that `descr` describes, placed at offset 0, and returns the size of the whole.
std::int64_t appendFields(std::vector<Field>& fields, const python::Value& descr, const std::string& name);

/// One for each field of the elements that `layout` places in `source`. They share a storage.
std::vector<TensorEntry> entriesOf(const std::vector<Field>& fields, const Layout& layout, const SourcePtr& source);

} // namespace loupe
