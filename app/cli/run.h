#pragma once

#include "app/cli/output.h"

#include <filesystem>

namespace loupe::cli {

struct ScriptRequest {
    std::filesystem::path script;
    bool json;
    bool profile;
};

/// The command "run". The calling thread needs the stack that an Interpreter does.
void runScript(const ScriptRequest& request, Output& out);

} // namespace loupe::cli
