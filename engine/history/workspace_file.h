#pragma once

#include "engine/history/step.h"

#include <map>

namespace loupe {

/// What a .loupe file holds. docs/workspaces.md describes the format.
struct WorkspaceFile {
    static constexpr std::int64_t version = 2;

    /// What the window showed, in its own words.
    using View = std::map<std::string, std::string>;
    static constexpr auto runKey = "run"; ///< In a view: the path of a training run, which is stored as a relative one.

    std::uint64_t seed = 0;
    std::vector<Step> steps;
    std::size_t position = 0; ///< The steps from here on were undone.
    View view;
    std::string revision; ///< Not stored. It tells the file that this was read from, as it was then, from any other.
};

/// The message of an error starts with the path.
WorkspaceFile readWorkspace(const std::filesystem::path& path);

/// Whole or not at all. A file that was opened and closed with no other statement between is left out.
/// Throws FileChanged if the workspace has a revision, and the file at `path` has another. Returns the new one.
std::string writeWorkspace(const std::filesystem::path& path, WorkspaceFile workspace);

} // namespace loupe
