#include "app/cli/command_line.h"
#include "engine/platform/os/exit.h"
#include "engine/platform/os/os.h"

int main(int argc, char** argv) {
    return loupe::os::finishProgram(loupe::cli::runCommandLine(loupe::os::startProgram(argc, argv), stdout, stderr));
}
