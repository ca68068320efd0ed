#pragma once

#include "engine/platform/memory.h"
#include "engine/tensor/replica.h"
#include "engine/tensor/sources/source.h"

#include <functional>
#include <map>

namespace loupe {

/// The bytes behind one or more storages: memory, which may have a replica on a device, or a source with the pages that
/// were edited laid over it. Storage decides who may write and when; a buffer has no lock of its own.
class Buffer {
public:
    using Edit = std::function<void(Bytes)>;

    explicit Buffer(std::int64_t size, Filling filling = Filling::Zeros);
    explicit Buffer(SourcePtr source);

    std::int64_t size() const;

    /// Null for memory.
    const SourcePtr& source() const { return m_source; }
    bool edited() const { return !m_overlay.empty(); }

    /// Null for a source. Only what has been fetched is current.
    const std::byte* memory() const { return m_memory.bytes().data(); }
    void fetch(Range range, const Job& job);

    /// Null until it has been sent.
    const Replica* replica() const { return m_replica.get(); }
    /// For memory. Makes `range` current on that device.
    const std::shared_ptr<DeviceMemory>& send(Range range, DeviceHeap& heap, const Job& job);
    void noteWrittenOnDevice(Range range) { m_replica->noteWrittenOnDevice(range); }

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
    std::optional<Filling> m_untouched; ///< What the memory was filled with, until the host writes to it.
    std::unique_ptr<Replica> m_replica;
    SourcePtr m_source;
    std::map<std::int64_t, std::shared_ptr<const Memory>> m_overlay; ///< By offset; duplicates share the pages.
};

} // namespace loupe
