#pragma once

#include "engine/training/run_folder.h"
#include "engine/training/series.h"

#include <chrono>
#include <map>
#include <mutex>

namespace loupe::training {

/// Keeps the series of a run up to date with its folder. Thread-safe.
class Follower {
public:
    enum class Mode : std::uint8_t {
        Verify, ///< One look reads every checkpoint.
        Once,   ///< One look takes all that there is, from the cache where it can.
        Live,   ///< A look is short, and passes over a checkpoint that is still being written.
    };

    struct News {
        std::shared_ptr<const Series> series; ///< Null if it is as it was.
        std::int64_t waiting = 0;             ///< Checkpoints that the next look would measure.
        std::int64_t unfinished = 0;          ///< Those that are still being written.
    };

    Follower(std::filesystem::path location, Mode mode) : m_location(std::move(location)), m_mode(mode) {}

    News look(const Job& job);

private:
    using Clock = std::chrono::steady_clock;

    struct Known {
        SavedCheckpoint saved;
        Identity identity;
        Clock::time_point firstSeen; ///< With that identity.
        std::optional<Progress> progress;
        std::shared_ptr<const Snapshot> snapshot;
        bool isStale = true; ///< Whether it has been written to since the snapshot.
        bool isDeleted = false;
        bool seemsUnfinished = false;
        std::int64_t step = 0;

        /// A file server's clock may be ahead.
        bool hasRestedFor(std::chrono::seconds time) const {
            return identity.age > time || Clock::now() - firstSeen > time;
        }
    };

    void survey(const Job& job);
    std::vector<Known*> inOrder(const Job& job);
    static bool isDue(const Known& known, const Known* earlier);
    void measure(Known& known, const Known* earlier, const Job& job);
    void keep(Known& known, Snapshot snapshot);
    bool isHeldBack(const Known& known) const;

    std::filesystem::path m_location;
    Mode m_mode;
    std::mutex m_mutex;
    std::filesystem::path m_folder;
    std::map<std::vector<std::int64_t>, Known> m_known; ///< By the numbers in their names.
    std::shared_ptr<const std::vector<Member>> m_latestMembers;
    std::vector<Progress> m_log;
    std::shared_ptr<const Series> m_series;
};

} // namespace loupe::training
