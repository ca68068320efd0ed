#pragma once

#include "engine/tensor/sources/source.h"

#include <map>

namespace loupe::hdf5 {

/// The objects of a heap, by their numbers. Strings of varying length are kept in such heaps.
using GlobalHeap = std::map<std::uint32_t, std::string>;

bool startsGlobalHeap(ByteView bytes);

/// Throws unless a heap starts there, and each of its objects lies within it.
GlobalHeap readGlobalHeap(const Source& source, std::int64_t offset);

} // namespace loupe::hdf5
