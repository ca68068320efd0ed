#include "engine/history/replay.h"

#include "engine/platform/text.h"

namespace loupe {

void replayWorkspace(const WorkspaceFile& workspace, Player& player, const Print& print) {
    for (std::size_t number = 0; number < workspace.position; ++number) {
        Step step = workspace.steps[number];
        try {
            player.play(step, Player::passageOf(step), StepFiles::Mode::Loaded, Job(), {print});
        } catch (const Error& error) {
            if (!step.fails || player.files().trouble)
                fail("step {}: {}", number + 1, printable(error.what()));
        }
    }
}

} // namespace loupe
