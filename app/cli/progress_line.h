#pragma once

#include "engine/platform/job.h"

#include <chrono>
#include <cstdio>
#include <mutex>

namespace loupe::cli {

/// A job whose progress is shown on one line of a terminal once it has taken a while, and wiped afterwards.
class ProgressLine {
public:
    explicit ProgressLine(std::FILE* stream);
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    const Job& job() const { return m_job; }

private:
    void update();

    std::FILE* m_stream;
    std::mutex m_mutex;
    std::chrono::steady_clock::time_point m_nextUpdate;
    bool m_shown = false;
    Job m_job;
};

} // namespace loupe::cli
