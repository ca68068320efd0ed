#pragma once

#include "engine/platform/range_set.h"
#include "engine/tensor/device_memory.h"
#include "engine/tensor/residency.h"

namespace loupe {

/// A buffer's copy on a device. Each byte is current on at least one side, and moves only when the other needs it.
/// `host` is always all of the buffer's memory.
class Replica {
public:
    /// `stale` is what the device does not have yet.
    Replica(std::shared_ptr<DeviceMemory> memory, Range stale) : m_memory(std::move(memory)) {
        m_staleOnDevice.add(stale);
    }

    const std::shared_ptr<DeviceMemory>& memory() const { return m_memory; }
    Residency residency() const;
    bool isOnHost(Range range) const { return m_staleOnHost.within(range).empty(); }
    bool isOnDevice(Range range) const { return m_staleOnDevice.within(range).empty(); }

    /// Keeps nothing on the host, so that looking at a tensor does not change what a script transfers.
    void read(ByteView host, std::int64_t offset, Bytes out, const Job& job) const;

    // These make `range` current on one side.
    void fetch(Bytes host, Range range, const Job& job);
    void send(ByteView host, Range range, const Job& job);

    void noteWrittenOnHost(Range range) { m_staleOnDevice.add(range); }
    void noteWrittenOnDevice(Range range) { m_staleOnHost.add(range); }

    /// For another buffer, whose memory is `to`. No byte changes sides.
    std::unique_ptr<Replica> duplicate(ByteView host, Bytes to) const;

private:
    void download(Range range, Bytes out, const Job& job) const;
    void count(std::int64_t Traffic::* times, std::int64_t Traffic::* bytes, Range range) const;

    std::shared_ptr<DeviceMemory> m_memory;
    RangeSet m_staleOnHost;
    RangeSet m_staleOnDevice;
    mutable Traffic m_traffic; ///< Only the engine thread counts.
};

} // namespace loupe
