#pragma once

#include "engine/formats/hdf5/fields.h"

namespace loupe::hdf5 {

struct StoredType {
    std::int64_t size;             ///< Of one element in the file, where a list of varying length is only its place.
    std::int64_t listItemSize = 0; ///< If it is such a list, or a string of varying length.
};

/// Passes over the description of a type. Throws if its parts do not fit together, or if it is newer than the library.
StoredType readType(Record& record, const Fields& file, int depth = 0);

} // namespace loupe::hdf5
