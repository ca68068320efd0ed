#pragma once

#include "engine/formats/hdf5/global_heap.h"
#include "engine/platform/limits.h"
#include "engine/platform/lru_cache.h"

namespace loupe::hdf5 {

class Handle;

/// What a file stores in place of a string of varying length.
struct StringPlace {
    std::uint64_t heap = 0; ///< Zero for a string that was never written.
    std::uint32_t number = 0;
    std::uint32_t length = 0;
};

/// The type to have the library read such strings as, so that it gives their places. The lock must be held.
Handle stringPlaceType();

/// Fetches strings by their places. Version 1.10 of the library would take those on trust, and copy past its buffers.
class VariableStrings {
public:
    VariableStrings(SourcePtr source, std::uint64_t base) : m_source(std::move(source)), m_base(base) {}

    std::string at(const StringPlace& place) const;

private:
    SourcePtr m_source;
    std::uint64_t m_base; ///< Where addresses count from.
    mutable LruCache<std::uint64_t, GlobalHeap> m_heaps{limits::textBytes};
};

} // namespace loupe::hdf5
