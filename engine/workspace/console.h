#pragma once

#include "engine/script/interpreter.h"
#include "engine/workspace/console_run.h"
#include "engine/workspace/open_tensors.h"

namespace loupe {

/// The window's interpreter. After each statement, it publishes the variables. Only for the engine thread.
class Console {
public:
    explicit Console(Engine& engine);

    /// Whatever goes wrong is told to `run`. `source` gives the script's text.
    void run(const std::function<std::string()>& source, script::Language language, ConsoleRun& run);
    void deleteVariables(ConsoleRun& run);
    script::Completions complete(std::string_view line, script::Language language);

private:
    /// What a variable showed when it was last published. It keeps no memory alive.
    struct Look {
        std::uint64_t storage;
        std::uint64_t generation;
        DType type;
        Layout layout;
        bool plain;

        bool operator==(const Look&) const = default;
    };

    struct Published {
        Look look;
        std::uint64_t revision;
    };

    void publish(ConsoleRun& run);

    Engine* m_engine;
    script::Interpreter m_interpreter;
    OpenTensors m_openTensors;
    std::optional<FileId> m_variablesId;
    std::map<std::string, Published> m_published;
    std::map<std::uint64_t, std::int64_t> m_storageNumbers;
    std::int64_t m_storagesNumbered = 1; ///< The colour of 0 is red, which would make the first view look like a fault.
    std::uint64_t m_lastRevision = 0;
};

} // namespace loupe
