#pragma once

#include "engine/graph/graph.h"
#include "engine/ops/backend_choice.h"
#include "engine/platform/job.h"
#include "engine/script/language.h"
#include "engine/workspace/ids.h"
#include "engine/workspace/step.h"

#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace loupe {

struct BackendComparison;
struct Listing;

/// One script on its way through the engine. What it says waits here until the interface takes it. Thread-safe.
class ConsoleRun {
public:
    struct Passage {
        enum class Kind : std::uint8_t { Python, JavaScript, Printed, Value, Memory, Remark };

        Kind kind;
        std::string text;
    };

    /// A file, or the variables that hold tensors, in place of the one before with that path.
    struct Shown {
        FileId id; ///< 0 if the one before is only closed.
        std::shared_ptr<const Listing> listing;
    };

    struct HistoryNews {
        std::map<std::size_t, std::shared_ptr<const Step>> steps; ///< Those that are new or have changed.
        std::size_t size = 0;
        std::size_t position = 0;
        std::size_t waiting = 0; ///< How many steps after the position were not undone, but wait for a file.
        std::uint64_t seed = 0;
    };

    struct Fault {
        std::uint64_t key = 0; ///< Of its node. 0 if the graph has no room for it.
        std::string message;
    };

    struct News {
        bool overflowed = false; ///< Whether passages before these were dropped, since they came too fast.
        std::deque<Passage> passages;
        std::vector<Shown> shown;
        std::optional<HistoryNews> history;
        std::shared_ptr<const graph::Graph> graph;
        std::optional<Fault> fault;
        std::shared_ptr<const BackendComparison> comparison;
        std::optional<ops::BackendChoice> backend;
        bool restarted = false; ///< Whether the workspace was replaced, before those passages.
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

    void say(Passage::Kind kind, std::string_view text);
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
