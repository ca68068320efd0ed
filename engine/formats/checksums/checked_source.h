#pragma once

#include "engine/formats/checksums/crc.h"
#include "engine/tensor/sources/source.h"

namespace loupe {

/// The same bytes, which it sums up as they are read, in any order. Once all have been, and their CRC is not
/// `expected`, that read fails and so does every later one.
SourcePtr checkedSource(SourcePtr source, Crc crc, std::uint32_t expected);

[[noreturn]] void failChecksum();

} // namespace loupe
