#pragma once

#include "engine/workspace/engine_thread.h"
#include "engine/workspace/ids.h"
#include "engine/workspace/pool.h"

#include <map>

namespace loupe {

struct TensorFile;

/// The workspace at one moment. Once it is published, it never changes.
struct Snapshot {
    std::map<FileId, std::shared_ptr<const TensorFile>> files;
};

/// Changes the workspace in order on one thread, and answers queries about its latest snapshot on a pool.
class Engine {
public:
    /// Has a function run on the interface thread, later. It is called from other threads.
    using Deliver = std::function<void(std::function<void()>)>;

    /// Does the work on the pool, and returns what is left to do on the interface thread.
    using Work = std::function<std::function<void()>(const Job&)>;

    Engine(Deliver deliver, int threads);

    /// `edit` gets a copy of the latest snapshot, which is published unless it throws.
    std::future<void> change(std::function<void(Snapshot&)> edit);
    std::shared_ptr<const Snapshot> snapshot() const;

    /// Only for the interface thread, as is idle().
    Ticket query(Priority priority, Work work, std::function<void(const Error&)> failed);

    void discard(std::shared_ptr<const void> garbage);

    /// Whether every query has been answered or dropped.
    bool idle() const { return *m_unanswered == 0; }

private:
    Deliver m_deliver;
    std::shared_ptr<int> m_unanswered = std::make_shared<int>(0); ///< Shared with replies, which may outlive this.
    mutable std::mutex m_mutex;
    std::shared_ptr<const Snapshot> m_snapshot = std::make_shared<Snapshot>();
    EngineThread m_thread;
    Pool m_pool; ///< Last, because its jobs use all the rest until they stop.
};

} // namespace loupe
