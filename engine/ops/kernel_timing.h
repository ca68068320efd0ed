#pragma once

#include "engine/kernel/backend.h"

#include <vector>

namespace loupe::ops {

/// What some kernels took. The time of those on a device is whole once that has been waited for.
class KernelTiming {
public:
    void addOnHost(double seconds, std::string_view fallback) {
        m_seconds += seconds;
        m_fallback = m_fallback.empty() ? fallback : m_fallback;
    }

    void addOnDevice(std::shared_ptr<const kernel::Stopwatch> stopwatch) {
        constexpr std::size_t fewEnough = 512; // More than a device can have on its way.
        if (m_stopwatches.size() >= fewEnough)
            std::erase_if(m_stopwatches, [&](const auto& each) {
                const bool hasStopped = each->onTheirWay == 0;
                m_seconds += hasStopped ? each->seconds.load() : 0;
                return hasStopped;
            });
        m_stopwatches.push_back(std::move(stopwatch));
    }

    void add(KernelTiming other) {
        addOnHost(other.m_seconds, other.m_fallback);
        for (auto& stopwatch : other.m_stopwatches)
            addOnDevice(std::move(stopwatch));
    }

    bool usedDevice() const { return !m_stopwatches.empty(); }

    /// Why the first of them that fell back to the CPU did so, in translatable words.
    std::string_view fallback() const { return m_fallback; }

    double seconds() const {
        double total = m_seconds;
        for (const auto& stopwatch : m_stopwatches)
            total += stopwatch->seconds;
        return total;
    }

private:
    double m_seconds = 0;
    std::string_view m_fallback;
    std::vector<std::shared_ptr<const kernel::Stopwatch>> m_stopwatches;
};

} // namespace loupe::ops
