#pragma once

#include "engine/workspace/lesson.h"
#include "engine/workspace/player.h"
#include "engine/workspace/workspace_file.h"

/// Running a workspace or a lesson from its start to its end, with no history. The thread needs an Interpreter's stack.
namespace loupe {

using Print = std::function<void(std::string_view)>;

/// The message of an error starts with "step N: ".
void replayWorkspace(const WorkspaceFile& workspace, Player& player, const Print& print);

/// Holds the lesson to its word: each output, error, claim and answer that it gives, and each name that it shows.
/// The message of an error starts with "NAME:LINE: ".
void replayLesson(const Lesson& lesson, Player& player, const Print& print);

} // namespace loupe
