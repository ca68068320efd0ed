#include "engine/training/follower.h"

#include "engine/platform/file.h"
#include "engine/platform/job.h"
#include "engine/platform/paths.h"
#include "engine/training/measuring.h"
#include "engine/training/snapshot_cache.h"
#include "engine/training/trainer_state.h"

#include <set>

namespace loupe::training {
namespace {

using namespace std::chrono_literals;

constexpr auto restBeforeReading = 2s;
constexpr auto restBeforeBlaming = 60s; // A trainer may pause between the files of one checkpoint.

bool hasUnread(const Snapshot& snapshot) {
    return std::ranges::count(snapshot.remarks, FindingKind::Unread, &Remark::kind) > 0;
}

} // namespace

void Follower::survey(const Job& job) {
    RunFolder run;
    try {
        run = findCheckpoints(m_location, job);
        m_folder = run.path;
    } catch (const Error&) {
        if (m_known.empty())
            throw;
    }
    for (auto& [numbers, known] : m_known)
        known.isDeleted = true;
    for (SavedCheckpoint& saved : run.checkpoints) {
        Identity identity;
        try {
            identity = identityOf(saved, job);
        } catch (const std::runtime_error&) {
            if (m_mode == Mode::Live) // It is being deleted. Otherwise, reading it will name what is in the way.
                continue;
        }
        Known& known = m_known[saved.numbers];
        // Files that are only taken away leave the figures as they were.
        if (identity.digest != known.identity.digest &&
            (known.isStale || identity.latestWrite > known.identity.latestWrite))
            known = {.identity = identity, .firstSeen = Clock::now(), .snapshot = known.snapshot};
        known.identity.age = identity.age;
        known.saved = std::move(saved);
        known.isDeleted = false;
    }
    std::erase_if(m_known, [](const auto& each) {
        return each.second.isDeleted && (!each.second.snapshot || each.second.seemsUnfinished);
    });
}

bool Follower::isHeldBack(const Known& known) const {
    return m_mode == Mode::Live && !known.isDeleted &&
           (known.isStale ? !known.hasRestedFor(restBeforeReading)
                          : known.seemsUnfinished && !known.hasRestedFor(restBeforeBlaming));
}

void Follower::keep(Known& known, Snapshot snapshot) {
    if (m_latestMembers && *m_latestMembers == *snapshot.members)
        snapshot.members = m_latestMembers;
    m_latestMembers = snapshot.members;
    known.progress = snapshot.progress;
    known.snapshot = std::make_shared<const Snapshot>(std::move(snapshot));
    known.isStale = false;
}

/// By the trainer's own steps, if they tell the checkpoints apart. Else by the last number in the names, or by their
/// places.
std::vector<Follower::Known*> Follower::inOrder(const Job& job) {
    std::vector<Known*> order;
    for (auto& [numbers, known] : m_known) {
        job.throwIfCancelled();
        if (isHeldBack(known))
            continue;
        if (!known.progress && m_mode != Mode::Verify)
            if (std::optional<Snapshot> cached = cachedSnapshot(known.identity.digest))
                keep(known, std::move(*cached));
        if (!known.progress)
            known.progress = known.isDeleted ? known.snapshot->progress : progressOf(known.saved, job);
        order.push_back(&known);
    }
    std::set<std::int64_t> steps;
    for (Known* known : order)
        steps.insert(known->step = known->progress.value_or(Progress()).step.value_or(known->saved.numbers.back()));
    if (steps.size() == order.size()) {
        std::ranges::sort(order, {}, &Known::step);
        return order;
    }
    for (Known* known : order)
        known->step = known->saved.numbers.back();
    if (std::ranges::adjacent_find(order, std::greater_equal(), &Known::step) != order.end())
        for (std::int64_t place = 0; Known * known : order)
            known->step = place++;
    return order;
}

bool Follower::isDue(const Known& known, const Known* earlier) {
    const bool canCompare = earlier && !earlier->isDeleted;
    return !known.isDeleted &&
           (known.isStale || (canCompare && known.snapshot->earlierIdentity != earlier->snapshot->identity));
}

void Follower::measure(Known& known, const Known* earlier, const Job& job) {
    const Snapshot* before = earlier ? earlier->snapshot.get() : nullptr;
    Snapshot snapshot;
    try {
        snapshot = measureCheckpoint(m_folder, known.saved, earlier && earlier->isDeleted ? nullptr : before, job);
    } catch (const std::runtime_error& error) { // It may have been written to or deleted meanwhile.
        snapshot.remarks = {{FindingKind::Unread, asError(error).what(), std::nullopt, known.saved.name}};
        snapshot.members = std::make_shared<const std::vector<Member>>();
    }
    snapshot.identity = known.identity.digest;
    snapshot.earlierIdentity = before ? before->identity : 0;
    snapshot.progress = known.progress.value_or(Progress());
    known.seemsUnfinished = before ? (hasUnread(snapshot) && !hasUnread(*before)) ||
                                         snapshot.files.size() < before->files.size() ||
                                         (before->progress.step && !snapshot.progress.step)
                                   : hasUnread(snapshot);
    const bool hasIdentity = snapshot.identity != 0;
    if (m_mode != Mode::Verify && hasIdentity && !hasUnread(snapshot)) // What was in the way may be gone next time.
        cacheSnapshot(snapshot);
    keep(known, std::move(snapshot));
}

Follower::News Follower::look(const Job& job) {
    const std::scoped_lock lock(m_mutex);
    const Clock::time_point start = Clock::now();
    survey(job);
    const std::vector<Known*> order = inOrder(job);
    // The first look shows what the cache has at once.
    const Clock::time_point deadline =
        Clock::now() + (m_series ? 300ms + 5 * (Clock::now() - start) : Clock::duration(-1s));

    News news{.unfinished = std::ssize(m_known) - std::ssize(order)};
    std::vector<Series::Column> columns;
    const Known* latest = nullptr;
    for (Known* known : order) {
        const bool isLate = m_mode == Mode::Live && Clock::now() > deadline;
        if (isDue(*known, latest) && !isLate)
            measure(*known, latest, job);
        news.waiting += isDue(*known, latest) ? 1 : 0;
        news.unfinished += isHeldBack(*known) ? 1 : 0;
        if (known->snapshot && !isHeldBack(*known)) {
            columns.push_back({known->saved.name, known->step, known->isDeleted, known->snapshot});
            latest = known;
        }
    }
    const auto isSame = [](const Series::Column& a, const Series::Column& b) {
        return a.snapshot == b.snapshot && a.step == b.step && a.isDeleted == b.isDeleted;
    };
    if (!m_series || !std::ranges::equal(columns, m_series->columns, isSame)) {
        if (std::vector<Progress> log = latest ? logOf(latest->saved, job) : m_log; !log.empty())
            m_log = std::move(log);
        news.series = m_series = std::make_shared<const Series>(seriesOf(toUtf8(m_folder), std::move(columns), m_log));
    }
    if (m_mode == Mode::Live)
        File::releaseAllUnder(m_folder);
    return news;
}

} // namespace loupe::training
