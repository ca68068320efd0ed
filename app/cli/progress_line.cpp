#include "app/cli/progress_line.h"

#include "engine/platform/os/os.h"

namespace loupe::cli {

using namespace std::chrono_literals;

ProgressLine::ProgressLine(std::FILE* stream)
    : m_stream(stream), m_nextUpdate(std::chrono::steady_clock::now() + 500ms),
      m_job(os::isTerminal(stream) ? [this](const Job&) { update(); } : std::function<void(const Job&)>()) {}

ProgressLine::~ProgressLine() {
    if (m_shown)
        std::fputs("\r             \r", m_stream);
}

void ProgressLine::update() {
    const std::unique_lock lock(m_mutex, std::try_to_lock);
    const auto now = std::chrono::steady_clock::now();
    if (!lock || now < m_nextUpdate)
        return;
    m_nextUpdate = now + 100ms;
    m_shown = true;
    std::fputs(fmt::format("\rreading {:3.0f} %", 100 * m_job.fraction()).c_str(), m_stream);
}

} // namespace loupe::cli
