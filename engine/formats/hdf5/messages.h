#pragma once

#include "engine/formats/hdf5/object_header.h"

#include <optional>

namespace loupe::hdf5 {

/// Throws if a message runs past its end or contradicts another. Version 1.10 of the library checks for little of that.
void requireWellFormed(const ObjectHeader& header, const Fields& file);

/// The bytes of one element of a dataset in the file. Empty if its type is in the heap of shared messages.
std::optional<std::int64_t> storedItemSize(const ObjectHeader& header, const Fields& file);

} // namespace loupe::hdf5
