#include "engine/jobs/pool.h"

#include "engine/platform/os/os.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace loupe {
namespace {

constexpr std::size_t laneCount = 3;
constexpr int startersPerLane = 4;
constexpr std::size_t starterStackBytes = 8 << 20; // Readers recurse to the nesting limit; macOS gives only 512 kB.

} // namespace

struct Pool::State {
    struct Lane {
        tbb::task_arena arena;
        std::condition_variable hasWork;
        std::deque<std::function<void()>> queue;
        std::atomic<int> unfinished = 0;
    };

    // A worker that gives way sleeps inside its task, so each lane needs workers of its own.
    explicit State(int threads)
        : workerLimit(tbb::global_control::max_allowed_parallelism, (laneCount + 1) * (threads - 1) + 1),
          beside(threads) {
        for (Lane& lane : lanes) {
            lane.arena.initialize(threads - 1 + startersPerLane, startersPerLane);
            for (int starter = 0; starter < startersPerLane; ++starter)
                starters.emplace_back(starterStackBytes, [this, &lane] { serve(lane); });
        }
    }

    void serve(Lane& lane) {
        os::lowerThreadPriority();
        std::unique_lock lock(mutex);
        while (true) {
            lane.hasWork.wait(lock, [&] { return stopping || !lane.queue.empty(); });
            if (stopping)
                return;
            std::function<void()> task = std::move(lane.queue.front());
            lane.queue.pop_front();
            lock.unlock();
            lane.arena.execute(task);
            task = nullptr; // What it holds may be slow to free.
            lock.lock();
            if (--lane.unfinished == 0)
                laneEmptied.notify_all();
        }
    }

    bool hasWorkAbove(Priority priority) const {
        return std::any_of(lanes.begin(), lanes.begin() + static_cast<int>(priority),
                           [](const Lane& lane) { return lane.unfinished > 0; });
    }

    tbb::global_control workerLimit;
    tbb::task_arena beside;
    std::mutex mutex;
    std::condition_variable laneEmptied;
    std::atomic<bool> stopping = false;
    std::array<Lane, laneCount> lanes;
    std::deque<os::Thread> starters;
};

Pool::Pool(int threads)
    : m_state(std::make_unique<State>(threads > 0 ? threads : tbb::this_task_arena::max_concurrency())) {}

Pool::~Pool() {
    {
        const std::scoped_lock lock(m_state->mutex);
        m_state->stopping = true;
    }
    for (State::Lane& lane : m_state->lanes)
        lane.hasWork.notify_all();
    m_state->starters.clear();
}

void Pool::submit(Priority priority, std::function<void()> task) {
    State::Lane& lane = m_state->lanes[static_cast<std::size_t>(priority)];
    {
        const std::scoped_lock lock(m_state->mutex);
        lane.queue.push_back(std::move(task));
        ++lane.unfinished;
    }
    lane.hasWork.notify_one();
}

void Pool::runBeside(const std::function<void()>& task) {
    m_state->beside.execute(task);
}

void Pool::giveWay(Priority priority, const Job& job) {
    State& state = *m_state;
    while (state.hasWorkAbove(priority) && !job.cancelled() && !state.stopping) {
        std::unique_lock lock(state.mutex);
        // Cancelling signals nothing, so the wait is short.
        state.laneEmptied.wait_for(lock, std::chrono::milliseconds(20), [&] { return !state.hasWorkAbove(priority); });
    }
    if (state.stopping)
        throw Cancelled();
}

} // namespace loupe
