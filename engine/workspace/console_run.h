#pragma once

#include "engine/platform/job.h"
#include "engine/script/language.h"
#include "engine/workspace/ids.h"

#include <deque>
#include <mutex>
#include <optional>

namespace loupe {

struct Listing;

/// One script on its way through the engine. What it says waits here until the interface takes it. Thread-safe.
class ConsoleRun {
public:
    struct Passage {
        enum class Kind : std::uint8_t { Code, Printed, Value, Memory };

        Kind kind;
        std::string text;
    };

    /// The variables that hold tensors, as a file that takes the place of the one before.
    struct Variables {
        FileId id;
        std::shared_ptr<const Listing> listing;
    };

    struct News {
        bool overflowed = false; ///< Whether passages before these were dropped, since they came too fast.
        std::deque<Passage> passages;
        std::optional<Variables> variables;

        // How it ended, if it did not end well.
        std::optional<Error> error;
        std::optional<script::ScriptError> scriptError;
        bool interrupted = false;
    };

    Job& job() { return m_job; }

    void say(Passage::Kind kind, std::string_view text);
    void update(const std::function<void(News&)>& edit);
    News take();

private:
    Job m_job;
    std::mutex m_mutex;
    News m_news;
    std::size_t m_waitingCost = 0;
};

} // namespace loupe
