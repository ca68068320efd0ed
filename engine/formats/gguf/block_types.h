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
    Q8_1 = 9,
    Q2_K = 10,
    Q3_K = 11,
    Q4_K = 12,
    Q5_K = 13,
    Q6_K = 14,
    Q8_K = 15,
    Iq2Xxs = 16,
    Iq2Xs = 17,
    Iq3Xxs = 18,
    Iq1S = 19,
    Iq4Nl = 20,
    Iq3S = 21,
    Iq2S = 22,
    Iq4Xs = 23,
    Iq1M = 29,
    Tq1_0 = 34,
    Tq2_0 = 35,
    Mxfp4 = 39,
    Nvfp4 = 40,
    Q1_0 = 41,
    Q2_0 = 42,
};

/// A tensor type of ggml. An unquantized one has blocks of one element, and NumPy's name.
struct BlockType {
    std::uint32_t number;
    std::string_view name;
    std::int64_t length;
    std::int64_t bytes;

    // Where the 16-bit scales lie, which a big-endian file has swapped. -1 if the block has wider fields, whose byte
    // order ggml does not define.
    int firstScale = -1;
    int scales = 0;
};

/// Null for an unknown number.
const BlockType* blockTypeNumbered(std::uint32_t number);

/// For a quantized type, with little-endian scales.
void dequantize(const BlockType& type, const std::byte* blocks, std::int64_t count, float* out);

} // namespace loupe::gguf
