#include "engine/platform/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>

namespace loupe {

void parallelFor(std::int64_t count, bool serial, const std::function<void(std::int64_t)>& body) {
    if (count == 1)
        return body(0);
    std::atomic<std::int64_t> next = 0;
    const auto work = [&](std::int64_t /*worker*/) {
        try {
            for (std::int64_t number = next++; number < count; number = next++)
                body(number);
        } catch (...) {
            next = count;
            throw;
        }
    };
    if (serial || count < 1)
        return work(0);

    // Isolated twice. A failure in an outer loop must not end this one early as if it were done,
    // and a thread that waits here must not take up the whole of an outer loop meanwhile.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    const std::int64_t workers = std::min<std::int64_t>(count, threadCount());
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(std::int64_t{0}, workers, work, tbb::simple_partitioner(), context); });
}

int threadCount() {
    return tbb::this_task_arena::max_concurrency();
}

void endPool() {
    tbb::task_scheduler_handle pool(tbb::attach{});
    tbb::finalize(pool, std::nothrow);
}

} // namespace loupe
