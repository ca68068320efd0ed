#pragma once

#include "engine/platform/bytes.h"

namespace loupe {

/// A 32-bit CRC, by its reflected polynomial.
enum class Crc : std::uint32_t { Zip = 0xedb88320, Castagnoli = 0x82f63b78 };

/// What `bytes` add to the CRC of a message in which `following` more bytes come after them. The CRC is the exclusive
/// or of its parts' terms and of crcOfZeros, so the parts can be read in any order, on any thread.
std::uint32_t crcTerm(Crc crc, ByteView bytes, std::int64_t following);
std::uint32_t crcOfZeros(Crc crc, std::int64_t size);

inline std::uint32_t crcOf(Crc crc, ByteView bytes) {
    return crcTerm(crc, bytes, 0) ^ crcOfZeros(crc, std::ssize(bytes));
}

} // namespace loupe
