#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace loupe::cli {

/// All of tensorloupe-cli. `arguments` do not include the program's name. Returns the exit status.
int runCommandLine(std::vector<std::string> arguments, std::FILE* out, std::FILE* err);

} // namespace loupe::cli
