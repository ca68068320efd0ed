#pragma once

#include "engine/tensor/source.h"

namespace loupe::hdf5 {

/// If `head`, the bytes at `offset`, start a heap of strings, throws unless each string lies within that heap.
/// Version 1.10 of the library takes their sizes on trust, and then copies past its buffers or never ends.
void requireSoundHeap(const Source& source, std::int64_t offset, ByteView head);

} // namespace loupe::hdf5
