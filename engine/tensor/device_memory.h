#pragma once

#include "engine/platform/job.h"
#include "engine/platform/memory.h"
#include "engine/tensor/dtype.h"
#include "engine/tensor/layout.h"

namespace loupe {

class DeviceHeap;

/// A device has no memory or no pipeline for some work. It has changed nothing, so the CPU can do that work instead.
struct Declined : Error {
    explicit Declined(const std::string& message) : Error(Kind::System, message) {}
};

/// The statistics of some values, as a shader writes them.
struct Moments {
    double low, high, mean, squares; ///< Of the finite ones. The squares are of their distances from the mean.
    double finite, nan, inf, zeros;
};

/// Bytes on a device. Thread-safe. Calls take effect in order, and only those that give a result wait for the device.
class DeviceMemory {
public:
    virtual ~DeviceMemory() = default;

    virtual const DeviceHeap& heap() const = 0;
    virtual void upload(std::int64_t offset, ByteView bytes, const Job& job) = 0;
    virtual void download(std::int64_t offset, Bytes out, const Job& job) const = 0;
    virtual std::shared_ptr<DeviceMemory> duplicate() const = 0;

    /// Whether the two calls below take that type. They spare a download of what is only to be looked at.
    virtual bool measures(Scalar type) const = 0;
    virtual std::vector<Moments> momentsOfShares(Scalar type, const Layout& layout, const Job& job) const = 0;
    /// In equal bins from `low` to `high`, both included.
    virtual std::vector<std::int64_t> histogram(Scalar type, const Layout& layout, double low, double high, int bins,
                                                const Job& job) const = 0;
    static constexpr int mostBins = 2048;
};

class DeviceHeap {
public:
    virtual std::shared_ptr<DeviceMemory> allocate(std::int64_t size, Filling filling) = 0;
    virtual bool isLost() const = 0;

protected:
    ~DeviceHeap() = default;
};

} // namespace loupe
