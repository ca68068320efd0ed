#pragma once

#include "engine/platform/error.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>

namespace loupe {

/// A job gives way, between its pieces, for as long as any of a higher priority is under way.
enum class Priority : std::uint8_t { Visible, Detail, Background };

/// What a long computation shares with whoever waits for it: a request to stop, and its progress. Thread-safe.
class Job {
public:
    Job() = default;

    /// `onCheckpoint` runs between pieces of work, on any thread. It may block, to give way to more urgent jobs.
    explicit Job(std::function<void(const Job&)> onCheckpoint) : m_onCheckpoint(std::move(onCheckpoint)) {}

    void cancel() { m_cancelled = true; }
    bool cancelled() const { return m_cancelled; }

    void throwIfCancelled() const {
        if (cancelled())
            throw Cancelled();
    }

    /// Call between pieces of work, with no lock held.
    void checkpoint() const {
        if (m_onCheckpoint)
            m_onCheckpoint(*this);
        throwIfCancelled();
    }

    /// Progress is counted in elements visited. Whoever starts the work says how many to expect.
    void expect(double elements) const { m_expected.store(elements, std::memory_order_relaxed); }
    void advance(std::int64_t elements) const { m_done.fetch_add(elements, std::memory_order_relaxed); }

    void restart(double elements) const {
        m_done.store(0, std::memory_order_relaxed);
        expect(elements);
    }

    double fraction() const {
        const double expected = m_expected;
        return expected > 0 ? std::min(1.0, static_cast<double>(m_done) / expected) : 0.0;
    }

private:
    std::function<void(const Job&)> m_onCheckpoint;
    std::atomic<bool> m_cancelled = false;
    mutable std::atomic<double> m_expected = 0;
    mutable std::atomic<std::int64_t> m_done = 0;
};

} // namespace loupe
