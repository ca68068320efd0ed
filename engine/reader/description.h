#pragma once

#include "engine/collection/collection.h"
#include "engine/formats/remote/protocol.h"

namespace loupe::reader {

/// `served` gets the sources that only this process can read, by their numbers in the record.
remote::CollectionRecord describe(Collection collection, std::vector<SourcePtr>& served);

} // namespace loupe::reader
