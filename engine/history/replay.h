#pragma once

#include "engine/history/player.h"
#include "engine/history/workspace_file.h"

/// Running a workspace from its start to its end, with no history. The thread needs an Interpreter's stack.
namespace loupe {

using Print = std::function<void(std::string_view)>;

/// The message of an error starts with "step N: ".
void replayWorkspace(const WorkspaceFile& workspace, Player& player, const Print& print);

} // namespace loupe
