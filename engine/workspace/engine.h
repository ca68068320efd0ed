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

/// Runs statements in order on one thread, and answers queries about the latest snapshot on a pool.
class Engine {
public:
    /// Has a function run on the interface thread, later. It is called from other threads.
    using Deliver = std::function<void(std::function<void()>)>;

    /// Does the work, and returns what is left to do on the interface thread.
    using Work = std::function<std::function<void()>(const Job&)>;

    Engine(Deliver deliver, int threads);

    FileId newFileId() { return ++m_lastFileId; }

    /// `edit` gets a copy of the latest snapshot, which is published unless it throws. It must be quick.
    /// Returns the snapshot before, which may be slow to free.
    std::shared_ptr<const Snapshot> change(const std::function<void(Snapshot&)>& edit);
    std::shared_ptr<const Snapshot> snapshot() const;

    // Only for the interface thread, as is idle(). The first works on the pool, and the second on the engine thread.
    Ticket query(Priority priority, Work work, std::function<void(const Error&)> failed);
    Ticket inOrder(Work work, std::function<void(const Error&)> failed);

    void discard(std::shared_ptr<const void> garbage);

    /// Whether every query has been answered or dropped.
    bool idle() const { return *m_unanswered == 0; }

private:
    std::function<void()> answering(std::shared_ptr<Ticket::State> state, Work work,
                                    std::function<void(const Error&)> failed);

    Deliver m_deliver;
    std::atomic<FileId> m_lastFileId = 0;
    std::shared_ptr<int> m_unanswered = std::make_shared<int>(0); ///< Shared with replies, which may outlive this.
    mutable std::mutex m_mutex;
    std::shared_ptr<const Snapshot> m_snapshot = std::make_shared<Snapshot>();
    // Last, because their work uses all that comes before until it stops.
    Pool m_pool;
    EngineThread m_thread;
};

} // namespace loupe
