#pragma once

#include "engine/tensor/sources/source.h"

namespace loupe::python {

/// Pickle protocol 2 has no bytes, so Python 3 writes each as one character. This gives the `size` bytes back.
SourcePtr latin1Source(SourcePtr utf8, std::int64_t size);

} // namespace loupe::python
