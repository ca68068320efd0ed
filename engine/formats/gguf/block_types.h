#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace loupe::gguf {

/// The numbers are those of the file.
enum class Encoding : std::uint8_t {
    Q4_0 = 2,
    Q4_1 = 3,
    Q5_0 = 6,
    Q5_1 = 7,
    Q8_0 = 8,
    Q2_K = 10,
    Q3_K = 11,
    Q4_K = 12,
    Q5_K = 13,
    Q6_K = 14,
    Iq4Nl = 20,
    Iq4Xs = 23,
    Tq2_0 = 35,
    Mxfp4 = 39,
};

/// A tensor type of ggml. An unquantized one has blocks of one element, and NumPy's name.
struct BlockType {
    std::uint32_t number;
    std::string_view name;
    std::int64_t length;
    std::int64_t bytes;
    bool isDecodable = false;

    // Where the 16-bit scales lie, which a big-endian file has swapped. -1 if the block has wider fields, whose byte
    // order ggml does not define.
    int firstScale = -1;
    int scales = 0;
};

/// Null for an unknown number.
const BlockType* blockTypeNumbered(std::uint32_t number);

/// For a type that is decodable, with little-endian scales.
void dequantize(const BlockType& type, const std::byte* blocks, std::int64_t count, float* out);

} // namespace loupe::gguf
