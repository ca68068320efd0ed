#pragma once

#include "engine/tensor/sources/source.h"

#include <map>

namespace loupe {

/// LevelDB's table format, in which TensorFlow keeps the index of a checkpoint. It is known by its last bytes.
bool isSortedTable(const Source& file, const Job& job);

/// All of its keys and values. The checksum of each block is verified.
std::map<std::string, std::string> readSortedTable(const SourcePtr& file, const Job& job);

/// LevelDB and TensorFlow scramble a CRC before they store it.
inline std::uint32_t unmaskedCrc(std::uint32_t stored) {
    return std::rotl(stored - 0xa282ead8, 15);
}

} // namespace loupe
