#pragma once

#include "engine/platform/memory.h"
#include "engine/tensor/source.h"

#include <functional>
#include <map>

namespace loupe {

/// The bytes behind one or more storages: memory, or a source with the pages that were edited laid over it.
/// Storage decides who may write and when; a buffer has no lock of its own.
class Buffer {
public:
    using Edit = std::function<void(Bytes)>;

    explicit Buffer(std::int64_t size, Filling filling = Filling::Zeros);
    explicit Buffer(SourcePtr source);

    std::int64_t size() const;

    /// Null for memory.
    const SourcePtr& source() const { return m_source; }
    bool edited() const { return !m_overlay.empty(); }

    /// Null for a source.
    const std::byte* memory() const { return m_memory.bytes().data(); }

    /// An independent buffer with the same contents. For a source, that copies none of them.
    Buffer duplicate() const;

    /// An independent buffer in memory, with the bytes of `range`.
    Buffer copyOf(Range range, const Job& job) const;

    void read(std::int64_t offset, Bytes out, const Job& job) const;

    /// Lets `edit` change the present contents of `range`. A source itself is never written to.
    void write(Range range, const Edit& edit);

private:
    Range pageAt(std::int64_t start) const;

    Memory m_memory;
    SourcePtr m_source;
    std::map<std::int64_t, std::shared_ptr<const Memory>> m_overlay; ///< By offset; duplicates share the pages.
};

} // namespace loupe
