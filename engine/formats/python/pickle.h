#pragma once

#include "engine/formats/byte_cursor.h"
#include "engine/formats/python/value.h"

namespace loupe::python {

/// Sees each object as it is made by a call, and as it is given its state. Returns what is to stand in its place.
using ObjectWatcher = std::function<Value(Object&)>;

/// Reads one pickle of any protocol, and leaves the cursor after it. `watcher` may move the cursor on.
Value readPickle(ByteCursor& cursor, Heap& heap, const ObjectWatcher& watcher = {});

} // namespace loupe::python
