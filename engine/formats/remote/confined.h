#pragma once

#include "engine/collection/collection.h"
#include "engine/formats/remote/protocol.h"

namespace loupe::remote {

/// Has a child process index the file. Values that lie in it plainly, or in chunks with known codecs, are then read
/// here. The child is asked only for the others.
Collection readConfined(Reader reader, const OriginPtr& file, const Job& job);

} // namespace loupe::remote
