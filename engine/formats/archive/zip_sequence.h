#pragma once

#include "engine/tensor/sources/source.h"

namespace loupe {

/// Where the ZIP archives lie that follow one another in a file, as in a shard of a distributed checkpoint. libzip
/// would read just one, and say nothing of the others. Empty if the source is no archive, or its end is damaged.
std::vector<Range> archivesIn(const Source& source, const Job& job);

} // namespace loupe
