#pragma once

#include "tests/support/sample_files.h"

#include <QTimer>

#include <fmt/format.h>

#include <chrono>
#include <cmath>

/// What the benchmarks of the window have in common.
namespace loupe::testing {

/// Milliseconds on a clock that all processes share.
inline double now() {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double percentile(std::vector<double> values, double fraction) {
    std::ranges::sort(values);
    return values.at(static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(values.size()))) - 1);
}

inline double peakMegabytes() {
    const QString status = readFile("/proc/self/status");
    return status.section("VmHWM:", 1).section("kB", 0, 0).toDouble() * 1.024e-3;
}

/// The longest time for which the event loop could not serve a timer.
class StallMeter {
public:
    StallMeter() {
        m_timer.setTimerType(Qt::PreciseTimer);
        m_timer.callOnTimeout([this] {
            const double time = now();
            m_longest = std::max(m_longest, time - std::exchange(m_last, time));
        });
        m_timer.start(1);
    }

    double longest() const { return std::max(m_longest, now() - m_last); }

private:
    QTimer m_timer;
    double m_last = now();
    double m_longest = 0;
};

inline void writeCrowd(const QString& path) {
    std::vector<NamedValues> tensors;
    tensors.reserve(100'000);
    for (int number = 0; number < 100'000; ++number)
        tensors.push_back(counting(fmt::format("layers.{}.experts.{}.weight", number / 1000, number % 1000), {16, 64}));
    writeSafetensors(path, tensors);
}

} // namespace loupe::testing
