#pragma once

#include "engine/catalog/ids.h"
#include "engine/graph/graph.h"
#include "engine/history/reports.h"
#include "engine/ops/backend_choice.h"
#include "engine/platform/job.h"
#include "engine/script/figure.h"
#include "engine/script/language.h"

#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace loupe {

struct BackendComparison;
struct Listing;

/// One script on its way through the engine. What it says waits here until the interface takes it. Thread-safe.
class ConsoleRun final : public TranscriptSink {
public:
    /// A collection, in place of the one before with its key.
    struct Shown {
        CollectionId id; ///< 0 if the one before is only closed.
        std::shared_ptr<const Listing> listing;
    };

    struct News {
        bool overflowed = false; ///< Whether entries before these were dropped, since they came too fast.
        std::deque<TranscriptEntry> transcript;
        std::vector<Shown> shown;
        std::optional<HistoryNews> history;
        std::shared_ptr<const graph::Graph> graph;
        std::optional<script::Figures> figures;
        std::optional<std::string> complaint; ///< About an attempt at an exercise. Empty if it is right.
        std::optional<FaultyCall> fault;
        std::shared_ptr<const BackendComparison> comparison;
        std::optional<ops::BackendChoice> backend;
        bool needsCatchUp = false;
        bool restarted = false; ///< Whether the workspace was replaced, before those entries.
        std::optional<std::map<std::string, std::string>> view; ///< Of a workspace that was loaded.
        std::string revision;                                   ///< Of its file.
        bool resumed = false;              ///< Whether a file that steps were waiting for has turned up.
        std::vector<std::string> withheld; ///< Files that a replay did not write.

        // How it ended, if it did not end well.
        std::optional<Error> error;
        std::optional<script::ScriptError> scriptError;
        std::optional<FileTrouble> trouble;
        bool interrupted = false;
    };

    Job& job() { return m_job; }

    void say(TranscriptEntry::Kind kind, std::string_view text) override;
    void show(Shown shown);
    void update(const std::function<void(News&)>& edit);
    News take();

private:
    Job m_job;
    std::mutex m_mutex;
    News m_news;
    std::size_t m_waitingCost = 0;
};

} // namespace loupe
