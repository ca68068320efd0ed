#include "engine/tensor/write_journal.h"

#include "engine/platform/checked.h"

#include <utility>

namespace loupe {
namespace {

constexpr std::int64_t pageBytes = 64 << 10;

thread_local WriteJournal* currentJournal = nullptr;

} // namespace

WriteJournal::WriteJournal(const Job& job)
    : m_job(&job), m_firstYoungerId(Storage::nextId()), m_outer(std::exchange(currentJournal, this)) {}

WriteJournal::~WriteJournal() {
    currentJournal = m_outer;
}

WriteJournal* WriteJournal::current() {
    return currentJournal;
}

void WriteJournal::save(Storage& storage, Range range) {
    if (storage.id() >= m_firstYoungerId)
        return;
    const auto [entry, isFirst] = m_saved.try_emplace(storage.id());
    Saved& saved = entry->second;
    if (isFirst) {
        saved.storage = storage.weak_from_this();
        saved.lastWriter = storage.lastWriter();
        if (!storage.inMemory() || storage.m_buffer.use_count() > 1)
            saved.whole = storage.m_buffer;
        else
            saved.hasPage.resize(divideRoundingUp(storage.size(), pageBytes));
    }
    if (saved.whole)
        return;

    const auto pages = saved.hasPage.begin();
    const auto end = pages + divideRoundingUp(range.end, pageBytes);
    for (auto first = pages + range.begin / pageBytes; (first = std::find(first, end, false)) != end;) {
        const auto last = std::find(first, end, true);
        const Range run{(first - pages) * pageBytes, std::min((last - pages) * pageBytes, storage.size())};
        saved.runs.emplace_back(run.begin, storage.m_buffer->copyOf(run, *m_job));
        std::fill(first, last, true);
    }
}

void WriteJournal::rollBack() {
    m_firstYoungerId = 0; // Putting bytes back is a write too.
    for (auto& [id, saved] : std::exchange(m_saved, {})) {
        const std::shared_ptr<Storage> storage = saved.storage.lock();
        if (!storage)
            continue;
        storage->setLastWriter(saved.lastWriter);
        if (saved.whole) {
            const auto lock = storage->lockForWriting();
            storage->m_buffer = std::move(saved.whole);
        }
        for (const auto& run : saved.runs)
            storage->write({run.first, run.first + run.second.size()},
                           [&](Bytes bytes) { run.second.read(0, bytes, Job()); });
    }
}

} // namespace loupe
