#pragma once

#include "engine/formats/byte_cursor.h"
#include "engine/formats/python/value.h"

namespace loupe::python {

/// Reads one pickle of protocol 2 to 5, and leaves the cursor after it.
Value readPickle(ByteCursor& cursor, Heap& heap);

} // namespace loupe::python
