#pragma once

#include "engine/history/step.h"
#include "engine/script/binding/open_files.h"
#include "engine/script/values/reachable_memory.h"

namespace loupe {

namespace script {
class Interpreter;
}

/// Tells the memory that the user's variables hold from that which only the history does.
class MemoryLedger {
public:
    struct Balance {
        MemoryUse use;
        std::int64_t undoBytes = 0; ///< What the history keeps alive while the changes are done.
        std::int64_t redoBytes = 0; ///< And while they are undone.
    };

    /// Compares the variables with those at the last call, and retires the storages and files that have left them.
    Balance settle(const script::Interpreter& interpreter);

    /// For a step that changed nothing.
    Balance unchanged() const { return {{m_use.held, m_use.shared}}; }

private:
    script::ReachableMemory m_reachable;
    std::uint64_t m_firstYoungerSerial = 0;
    script::OpenFiles::Files m_files;
    MemoryUse m_use;
};

} // namespace loupe
