#include "engine/script/binding/memory_log.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"

#include <algorithm>

namespace loupe::script {
namespace {

std::string timesText(std::int64_t times) {
    return times == 1 ? "" : " ×" + grouped(times);
}

} // namespace

void MemoryLog::record(Effect effect, std::int64_t bytes, std::uint64_t storage, std::string_view reason) {
    auto total = std::ranges::find(m_totals, effect, &Total::effect);
    if (total == m_totals.end())
        total = m_totals.insert(total, {effect, storage, m_nameOf(storage), std::string(reason)});
    if (total->storage != storage)
        total->name.clear();
    ++total->times;
    total->bytes = std::min(total->bytes + bytes, largestSize);
}

std::string MemoryLog::describe(const Total& total) {
    const bool once = total.times == 1;
    const std::string times = timesText(total.times);
    const std::string size = byteSize(total.bytes);
    const auto named = [&](std::string_view link) { return !total.name.empty() ? std::string(link) + total.name : ""; };
    switch (total.effect) {
    case Effect::New: return fmt::format("new{}, {}", times, size);
    case Effect::Copy: return fmt::format("copy{}, {}: {}{}", times, size, once ? "" : "first, ", total.reason);
    case Effect::View: return fmt::format("view{}{}, nothing copied", times, named(" of "));
    case Effect::Same: return fmt::format("same tensor{}{}, nothing copied", times, named(" as "));
    case Effect::LazyCopy:
        return fmt::format("lazy copy{}{}: {} shared until one side writes", times, named(" of "), size);
    case Effect::InPlace: return fmt::format("in place{}, {}{}", times, size, named(" of "));
    case Effect::Unshared: return fmt::format("copy{}, {}: the first write since a lazy copy", times, size);
    case Effect::Disposed: return fmt::format("disposed{}, {}", times, size);
    }
    return {};
}

std::string MemoryLog::line(const Traffic& traffic) const {
    std::string text;
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : " · ") + part; };
    for (const Total& total : m_totals)
        add(describe(total));
    if (traffic.uploads > 0)
        add(fmt::format("upload{}, {}", timesText(traffic.uploads), byteSize(traffic.uploadedBytes)));
    if (traffic.downloads > 0)
        add(fmt::format("wait and download{}, {}", timesText(traffic.downloads), byteSize(traffic.downloadedBytes)));
    return text;
}

} // namespace loupe::script
