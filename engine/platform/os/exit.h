#pragma once

namespace loupe::os {

/// For `main` to return, once all its work is done. On Windows it ends the process itself, because an ordinary exit
/// can hang there after the pool's threads have run.
int finishProgram(int status);

} // namespace loupe::os
