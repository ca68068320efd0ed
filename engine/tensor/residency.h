#pragma once

#include <cstdint>

namespace loupe {

/// Transfers between the host and a device. The host waits for each download.
struct Traffic {
    std::int64_t uploads = 0;
    std::int64_t uploadedBytes = 0;
    std::int64_t downloads = 0;
    std::int64_t downloadedBytes = 0;

    /// What the thread's transfers are added to. It is null while they are only for looking, or for undo.
    static inline thread_local Traffic* counted = nullptr;

    bool operator==(const Traffic&) const = default;
    Traffic operator-(const Traffic& before) const {
        return {uploads - before.uploads, uploadedBytes - before.uploadedBytes, downloads - before.downloads,
                downloadedBytes - before.downloadedBytes};
    }
};

/// Where the current bytes of a buffer in memory are.
struct Residency {
    enum class Side : std::uint8_t {
        Host,
        Both,
        Device, ///< At least some of them are nowhere else.
        Lost,   ///< They were on a device that has been lost.
    };

    Side side = Side::Host;
    Traffic traffic;

    bool operator==(const Residency&) const = default;
};

} // namespace loupe
