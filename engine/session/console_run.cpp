#include "engine/session/console_run.h"

#include "engine/catalog/listing.h"
#include "engine/platform/text.h"

#include <utility>

namespace loupe {
namespace {

// As much as the interface can lay out in one turn.
constexpr std::size_t mostWaiting = 24 << 10;
constexpr std::size_t costOfLine = 48;

std::size_t costOf(const std::string& text) {
    return text.size() + costOfLine * (std::ranges::count(text, '\n') + 1);
}

} // namespace

void ConsoleRun::say(TranscriptEntry::Kind kind, std::string_view text) {
    std::string shown = printableLines(elided(text, mostWaiting));
    while (costOf(shown) > 2 * mostWaiting)
        shown = elided(shown, shown.size() / 2);
    if (text.ends_with('\n') && !shown.ends_with('\n'))
        shown += '\n';
    const std::scoped_lock lock(m_mutex);
    while (m_waitingCost > 3 * mostWaiting) {
        m_waitingCost -= costOf(m_news.transcript.front().text);
        m_news.transcript.pop_front();
        m_news.overflowed = true;
    }
    m_waitingCost += costOf(shown);
    m_news.transcript.push_back({kind, std::move(shown)});
}

void ConsoleRun::show(Shown shown) {
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_news.shown, [&](const Shown& earlier) { return earlier.listing->key == shown.listing->key; });
    m_news.shown.push_back(std::move(shown));
}

void ConsoleRun::update(const std::function<void(News&)>& edit) {
    const std::scoped_lock lock(m_mutex);
    edit(m_news);
}

ConsoleRun::News ConsoleRun::take() {
    const std::scoped_lock lock(m_mutex);
    m_waitingCost = 0;
    return std::exchange(m_news, {});
}

} // namespace loupe
