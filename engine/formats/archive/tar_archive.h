#pragma once

#include "engine/tensor/sources/source.h"

#include <map>

namespace loupe {

bool looksLikeTar(std::string_view head);

/// The regular files of an uncompressed tar archive, by their short names, to be read in place.
std::map<std::string, SourcePtr> readTarMembers(const SourcePtr& source, const Job& job);

} // namespace loupe
