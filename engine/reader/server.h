#pragma once

namespace loupe::reader {

/// All that tensorloupe-reader does: it answers the process that started it, until that closes the channel.
[[noreturn]] void serveParent();

} // namespace loupe::reader
