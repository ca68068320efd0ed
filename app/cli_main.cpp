#include "app/cli/command_line.h"
#include "engine/platform/os.h"

int main(int argc, char** argv) {
    return loupe::cli::runCommandLine(loupe::os::startProgram(argc, argv), stdout, stderr);
}
