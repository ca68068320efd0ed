#include "engine/formats/gguf/block_types.h"

#include "engine/formats/gguf/grids.h"
#include "engine/platform/bytes.h"
#include "engine/tensor/small_floats.h"

#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/formats/gguf/block_types.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::gguf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Every type is made of runs of 16 levels with one scale. Where a bias is added the product is exact, so fusing
// the two changes no bit.
constexpr int run = 16;
using Floats = hn::CappedTag<float, run>;
using Wholes = hn::RebindToSigned<Floats>;
using Levels = hn::Vec<Wholes>;
using Block = const std::uint8_t*;

HWY_INLINE Levels constant(int value) {
    return hn::Set(Wholes(), value);
}

/// A field of `width` bits from each of several bytes.
HWY_INLINE Levels bits(Block bytes, int shift, int width) {
    const Levels whole = hn::PromoteTo(Wholes(), hn::LoadU(hn::Rebind<std::uint8_t, Wholes>(), bytes));
    return hn::And(hn::ShiftRightSame(whole, shift), constant((1 << width) - 1));
}

HWY_INLINE Levels joined(Levels high, int lowWidth, Levels low) {
    return hn::Or(hn::ShiftLeftSame(high, lowWidth), low);
}

HWY_INLINE float half(Block bytes) {
    return float16ToFloat(load<std::uint16_t>(bytes));
}

/// Writes one run of `scale · (level − zero) + bias`. A bias of −0 changes nothing, not even the sign of a zero.
template <typename LevelsAt>
HWY_INLINE void linear(float* out, float scale, int zero, float bias, const LevelsAt& levelsAt) {
    const Floats d;
    for (int at = 0; at < run; at += static_cast<int>(hn::Lanes(d))) {
        const auto levels = hn::ConvertTo(d, hn::Sub(levelsAt(at), constant(zero)));
        hn::StoreU(hn::MulAdd(levels, hn::Set(d, scale), hn::Set(d, bias)), d, out + at);
    }
}

/// 32 values from 16 bytes of indices into a table, the low halves first.
HWY_INLINE void lookedUp(float* out, float scale, const std::array<float, 16>& table, Block indices) {
    const Floats d;
    for (int side = 0; side < 2; ++side)
        for (int at = 0; at < run; at += static_cast<int>(hn::Lanes(d)))
            hn::StoreU(hn::Mul(hn::GatherIndex(d, table.data(), bits(indices + at, 4 * side, 4)), hn::Set(d, scale)), d,
                       out + run * side + at);
}

/// A scale, perhaps a minimum, perhaps a word of fifth bits, and 16 bytes of two levels each.
template <bool HasMinimum, bool HasFifthBits>
HWY_INLINE void legacy(Block block, float* out) {
    constexpr int header = HasMinimum ? 4 : 2;
    const Block low = block + header + (HasFifthBits ? 4 : 0);
    const float scale = half(block);
    const float bias = HasMinimum ? half(block + 2) : -0.0F;
    for (int side = 0; side < 2; ++side) {
        linear(out + run * side, scale,
               HasMinimum     ? 0
               : HasFifthBits ? 16
                              : 8,
               bias, [&](int at) HWY_ATTR {
                   const Levels levels = bits(low + at, 4 * side, 4);
                   if constexpr (!HasFifthBits)
                       return levels;
                   const Levels fifth = constant(load<std::uint16_t>(block + header + 2 * side));
                   return joined(hn::And(hn::Shr(fifth, hn::Iota(Wholes(), at)), constant(1)), 4, levels);
               });
    }
}

HWY_INLINE void signedBytes(float* out, float scale, Block bytes, int count) {
    for (int first = 0; first < count; first += run)
        linear(out + first, scale, 128, -0.0F,
               [&](int at) HWY_ATTR { return hn::Xor(bits(bytes + first + at, 0, 8), constant(128)); });
}

/// Q8_1 also holds the sum of its values, which only products need.
template <int HeaderBytes>
HWY_INLINE void q8(Block block, float* out) {
    signedBytes(out, half(block), block + HeaderBytes, 32);
}

HWY_INLINE void q8k(Block block, float* out) {
    signedBytes(out, load<float>(block), block + 4, 256);
}

/// Two bits of each of 256 values in 64 bytes: each half has its 32 bytes, which are gone through four times.
HWY_INLINE Levels twoBits(Block bytes, int number, int at) {
    return bits(bytes + number / 8 * 32 + number % 2 * run + at, number / 2 % 4 * 2, 2);
}

/// One bit of each of 256 values in 32 bytes.
HWY_INLINE Levels oneBit(Block bytes, int number, int at) {
    return bits(bytes + number % 2 * run + at, number / 2, 1);
}

HWY_INLINE float times(float scale, int factor) {
    return scale * static_cast<float>(factor);
}

HWY_INLINE void q2k(Block block, float* out) {
    const float scale = half(block + 80);
    const float minimum = half(block + 82);
    for (int number = 0; number < 16; ++number)
        linear(out + run * number, times(scale, block[number] & 15), 0, -times(minimum, block[number] >> 4),
               [&](int at) HWY_ATTR { return twoBits(block + 16, number, at); });
}

HWY_INLINE void q3k(Block block, float* out) {
    const Block factors = block + 96;
    const float scale = half(block + 108);
    for (int number = 0; number < 16; ++number) {
        const int factor =
            (factors[number % 8] >> number / 8 * 4 & 15) | (factors[8 + number % 4] >> number / 4 * 2 & 3) << 4;
        linear(out + run * number, times(scale, factor - 32), 4, -0.0F,
               [&](int at) HWY_ATTR { return joined(oneBit(block, number, at), 2, twoBits(block + 32, number, at)); });
    }
}

template <bool HasFifthBits>
HWY_INLINE void q4k(Block block, float* out) {
    const Block packed = block + 4;
    const Block low = block + (HasFifthBits ? 48 : 16);
    const float scale = half(block);
    const float minimum = half(block + 2);
    for (int group = 0; group < 8; ++group) {
        // Six bits each. The last four groups keep their top two in the spare bits of the first four.
        const int factor = group < 4 ? packed[group] & 63 : (packed[group + 4] & 15) | packed[group - 4] >> 6 << 4;
        const int offset = group < 4 ? packed[group + 4] & 63 : packed[group + 4] >> 4 | packed[group] >> 6 << 4;
        for (int number = 2 * group; number < 2 * group + 2; ++number) {
            linear(out + run * number, times(scale, factor), 0, -times(minimum, offset), [&](int at) HWY_ATTR {
                const Levels levels = bits(low + group / 2 * 32 + number % 2 * run + at, group % 2 * 4, 4);
                return HasFifthBits ? joined(oneBit(block + 16, number, at), 4, levels) : levels;
            });
        }
    }
}

HWY_INLINE void q6k(Block block, float* out) {
    const float scale = half(block + 208);
    for (int number = 0; number < 16; ++number) {
        linear(out + run * number, times(scale, load<std::int8_t>(block + 192 + number)), 32, -0.0F,
               [&](int at) HWY_ATTR {
                   const Levels low = bits(block + number / 8 * 64 + number % 4 * run + at, number / 4 % 2 * 4, 4);
                   return joined(twoBits(block + 128, number, at), 4, low);
               });
    }
}

HWY_INLINE void ternary(Block block, float* out) {
    const float scale = half(block + 64);
    for (int number = 0; number < 16; ++number)
        linear(out + run * number, scale, 1, -0.0F, [&](int at) HWY_ATTR { return twoBits(block, number, at); });
}

constexpr std::array<float, 16> nonLinearLevels = {-127, -104, -83, -65, -49, -35, -22, -10,
                                                   1,    13,   25,  38,  53,  69,  89,  113};

HWY_INLINE void iq4nl(Block block, float* out) {
    lookedUp(out, half(block), nonLinearLevels, block + 2);
}

HWY_INLINE void iq4xs(Block block, float* out) {
    const float scale = half(block);
    for (int group = 0; group < 8; ++group) {
        const int factor =
            (block[4 + group / 2] >> group % 2 * 4 & 15) | (load<std::uint16_t>(block + 2) >> 2 * group & 3) << 4;
        lookedUp(out + 32 * group, times(scale, factor - 32), nonLinearLevels, block + 8 + run * group);
    }
}

/// ggml doubles the levels and halves the scale, so that even the largest exponent is a number.
constexpr std::array<float, 16> doubledLevels = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

HWY_INLINE void mxfp4(Block block, float* out) {
    lookedUp(out, std::ldexp(1.0F, block[0] - 128), doubledLevels, block + 1);
}

/// A scale has no sign, and ggml takes its NaN for zero.
HWY_INLINE void nvfp4(Block block, float* out) {
    static const std::span<const float> scales = float8Values(Scalar::Float8E4M3FN);
    for (int group = 0; group < 4; ++group) {
        const int code = block[group] & 0x7f;
        const float scale = block[group] == 0x7f ? 0 : (code == 0x7f ? 480 : scales[code]) / 2;
        for (int at = 0; at < run; ++at)
            out[run * group + at] = scale * doubledLevels[block[4 + 8 * group + at % 8] >> at / 8 * 4 & 15];
    }
}

/// A byte holds up to five digits of base 3 as a fraction, so that multiplying brings each to the top in turn.
HWY_INLINE void denseTernary(Block block, float* out) {
    const float scale = half(block + 52);
    for (const auto [first, bytes, digits] : {std::array{0, 32, 5}, std::array{32, 16, 5}, std::array{48, 4, 4}})
        for (int digit = 0, power = 1; digit < digits; ++digit, power *= 3)
            for (int at = 0; at < bytes; ++at)
                *out++ = times(scale, ((block[first + at] * power & 255) * 3 >> 8) - 1);
}

/// Eight values, each with its sign turned if `signs` has its bit.
HWY_INLINE void withSigns(float* out, const float* point, float scale, int signs) {
    const hn::CappedTag<float, 8> d;
    const hn::RebindToUnsigned<decltype(d)> u;
    for (unsigned at = 0; at < 8; at += hn::Lanes(d)) {
        const auto turned = hn::ShiftLeft<31>(hn::Shr(hn::Set(u, signs), hn::Iota(u, at)));
        hn::StoreU(hn::Xor(hn::Mul(hn::LoadU(d, point + at), hn::Set(d, scale)), hn::BitCast(d, turned)), d, out + at);
    }
}

HWY_INLINE void oneBitEach(Block block, float* out) {
    static constexpr std::array<float, 8> ones = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int eight = 0; eight < 16; ++eight)
        withSigns(out + 8 * eight, ones.data(), half(block), ~block[2 + eight]);
}

HWY_INLINE void twoBitsEach(Block block, float* out) {
    const Wholes d;
    for (int number = 0; number < 4; ++number)
        linear(out + run * number, half(block), 1, -0.0F, [&](int at) HWY_ATTR {
            const Levels word = hn::Set(d, load<std::int32_t>(block + 2 + 4 * number));
            return hn::And(hn::Shr(word, hn::ShiftLeft<1>(hn::Iota(d, at))), constant(3));
        });
}

/// Seven signs are stored. The eighth makes the number of minus signs even.
HWY_INLINE int evenSigns(std::uint32_t seven) {
    return static_cast<int>((seven & 127) | (std::popcount(seven & 127) & 1) << 7);
}

HWY_INLINE int nibble(Block bytes, int number) {
    return bytes[number / 2] >> number % 2 * 4 & 15;
}

HWY_INLINE float fromHalfSteps(float scale, int steps, float unit) {
    return scale * (0.5F + static_cast<float>(steps)) * unit;
}

HWY_INLINE void iq2xxs(Block block, float* out) {
    const float* grid = grids().iq2xxs.data();
    const float scale = half(block);
    for (int eight = 0; eight < 32; ++eight) {
        const Block group = block + 2 + eight / 4 * 8;
        const auto word = load<std::uint32_t>(group + 4);
        withSigns(out + 8 * eight, grid + 8 * group[eight % 4],
                  fromHalfSteps(scale, static_cast<int>(word >> 28), 0.25F), evenSigns(word >> eight % 4 * 7));
    }
}

HWY_INLINE void iq2xs(Block block, float* out) {
    const float* grid = grids().iq2xs.data();
    const float scale = half(block);
    for (int eight = 0; eight < 32; ++eight) {
        const auto code = load<std::uint16_t>(block + 2 + 2 * eight);
        withSigns(out + 8 * eight, grid + 8 * (code & 511), fromHalfSteps(scale, nibble(block + 66, eight / 2), 0.25F),
                  evenSigns(code >> 9));
    }
}

HWY_INLINE void iq2s(Block block, float* out) {
    const float* grid = grids().iq2s.data();
    const float scale = half(block);
    for (int eight = 0; eight < 32; ++eight) {
        const int point = block[2 + eight] | (block[66 + eight / 4] >> eight % 4 * 2 & 3) << 8;
        withSigns(out + 8 * eight, grid + 8 * point, fromHalfSteps(scale, nibble(block + 74, eight / 2), 0.25F),
                  block[34 + eight]);
    }
}

HWY_INLINE std::array<float, 8> twoPoints(const float* grid, int first, int second) {
    std::array<float, 8> both{};
    std::copy_n(grid + 4 * first, 4, both.begin());
    std::copy_n(grid + 4 * second, 4, both.begin() + 4);
    return both;
}

HWY_INLINE void iq3xxs(Block block, float* out) {
    const float* grid = grids().iq3xxs.data();
    const float scale = half(block);
    for (int eight = 0; eight < 32; ++eight) {
        const auto word = load<std::uint32_t>(block + 66 + eight / 4 * 4);
        withSigns(out + 8 * eight, twoPoints(grid, block[2 + 2 * eight], block[3 + 2 * eight]).data(),
                  fromHalfSteps(scale, static_cast<int>(word >> 28), 0.5F), evenSigns(word >> eight % 4 * 7));
    }
}

HWY_INLINE void iq3s(Block block, float* out) {
    const float* grid = grids().iq3s.data();
    const float scale = half(block);
    const auto point = [&](int four) HWY_ATTR { return block[2 + four] | (block[66 + four / 8] >> four % 8 & 1) << 8; };
    for (int eight = 0; eight < 32; ++eight)
        withSigns(out + 8 * eight, twoPoints(grid, point(2 * eight), point(2 * eight + 1)).data(),
                  times(scale, 1 + 2 * nibble(block + 106, eight / 4)), block[74 + eight]);
}

/// A point of −1, 0 and 1, moved up or down by an eighth.
HWY_INLINE void shifted(float* out, const float* point, float scale, bool isDown) {
    for (int at = 0; at < 8; ++at)
        out[at] = scale * (point[at] + (isDown ? -0.125F : 0.125F));
}

HWY_INLINE void iq1s(Block block, float* out) {
    const float* grid = grids().iq1s.data();
    const float scale = half(block);
    for (int eight = 0; eight < 32; ++eight) {
        const auto word = load<std::uint16_t>(block + 34 + eight / 4 * 2);
        shifted(out + 8 * eight, grid + 8 * (block[2 + eight] | (word >> eight % 4 * 3 & 7) << 8),
                times(scale, 2 * (word >> 12 & 7) + 1), word >> 15 != 0);
    }
}

/// Its scale lies in the top four bits of each of its last four words.
HWY_INLINE void iq1m(Block block, float* out) {
    const float* grid = grids().iq1s.data();
    const auto words = load<std::array<std::uint16_t, 4>>(block + 48);
    const float scale =
        float16ToFloat(words[0] >> 12 | words[1] >> 12 << 4 | words[2] >> 12 << 8 | words[3] >> 12 << 12);
    for (int eight = 0; eight < 32; ++eight) {
        const int high = nibble(block + 32, eight);
        shifted(out + 8 * eight, grid + 8 * (block[eight] | (high & 7) << 8),
                times(scale, 2 * (words[eight / 8] >> eight / 2 % 4 * 3 & 7) + 1), high >= 8);
    }
}

template <void (*decode)(Block, float*)>
void each(const BlockType& type, const std::byte* blocks, std::int64_t count, float* out) {
    for (std::int64_t number = 0; number < count; ++number)
        decode(reinterpret_cast<Block>(blocks) + number * type.bytes, out + number * type.length);
}

void dequantizeBlocks(const BlockType& type, const std::byte* blocks, std::int64_t count, float* out) {
    switch (static_cast<Encoding>(type.number)) {
    case Encoding::Q4_0: return each<legacy<false, false>>(type, blocks, count, out);
    case Encoding::Q4_1: return each<legacy<true, false>>(type, blocks, count, out);
    case Encoding::Q5_0: return each<legacy<false, true>>(type, blocks, count, out);
    case Encoding::Q5_1: return each<legacy<true, true>>(type, blocks, count, out);
    case Encoding::Q8_0: return each<q8<2>>(type, blocks, count, out);
    case Encoding::Q8_1: return each<q8<4>>(type, blocks, count, out);
    case Encoding::Q8_K: return each<q8k>(type, blocks, count, out);
    case Encoding::Iq1S: return each<iq1s>(type, blocks, count, out);
    case Encoding::Iq1M: return each<iq1m>(type, blocks, count, out);
    case Encoding::Iq2Xxs: return each<iq2xxs>(type, blocks, count, out);
    case Encoding::Iq2Xs: return each<iq2xs>(type, blocks, count, out);
    case Encoding::Iq2S: return each<iq2s>(type, blocks, count, out);
    case Encoding::Iq3Xxs: return each<iq3xxs>(type, blocks, count, out);
    case Encoding::Iq3S: return each<iq3s>(type, blocks, count, out);
    case Encoding::Tq1_0: return each<denseTernary>(type, blocks, count, out);
    case Encoding::Nvfp4: return each<nvfp4>(type, blocks, count, out);
    case Encoding::Q1_0: return each<oneBitEach>(type, blocks, count, out);
    case Encoding::Q2_0: return each<twoBitsEach>(type, blocks, count, out);
    case Encoding::Q2_K: return each<q2k>(type, blocks, count, out);
    case Encoding::Q3_K: return each<q3k>(type, blocks, count, out);
    case Encoding::Q4_K: return each<q4k<false>>(type, blocks, count, out);
    case Encoding::Q5_K: return each<q4k<true>>(type, blocks, count, out);
    case Encoding::Q6_K: return each<q6k>(type, blocks, count, out);
    case Encoding::Iq4Nl: return each<iq4nl>(type, blocks, count, out);
    case Encoding::Iq4Xs: return each<iq4xs>(type, blocks, count, out);
    case Encoding::Tq2_0: return each<ternary>(type, blocks, count, out);
    case Encoding::Mxfp4: return each<mxfp4>(type, blocks, count, out);
    }
}

} // namespace
} // namespace loupe::gguf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::gguf {
namespace {

HWY_EXPORT(dequantizeBlocks);

constexpr auto blockTypes = std::to_array<BlockType>({
    {0, "float32", 1, 4},
    {1, "float16", 1, 2},
    {2, "q4_0", 32, 18, 0, 1},
    {3, "q4_1", 32, 20, 0, 2},
    {6, "q5_0", 32, 22},
    {7, "q5_1", 32, 24},
    {8, "q8_0", 32, 34, 0, 1},
    {9, "q8_1", 32, 36},
    {10, "q2_k", 256, 84, 80, 2},
    {11, "q3_k", 256, 110, 108, 1},
    {12, "q4_k", 256, 144, 0, 2},
    {13, "q5_k", 256, 176, 0, 2},
    {14, "q6_k", 256, 210, 208, 1},
    {15, "q8_k", 256, 292},
    {16, "iq2_xxs", 256, 66},
    {17, "iq2_xs", 256, 74},
    {18, "iq3_xxs", 256, 98},
    {19, "iq1_s", 256, 50},
    {20, "iq4_nl", 32, 18, 0, 1},
    {21, "iq3_s", 256, 110},
    {22, "iq2_s", 256, 82},
    {23, "iq4_xs", 256, 136},
    {24, "int8", 1, 1},
    {25, "int16", 1, 2},
    {26, "int32", 1, 4},
    {27, "int64", 1, 8},
    {28, "float64", 1, 8},
    {29, "iq1_m", 256, 56},
    {30, "bfloat16", 1, 2},
    {34, "tq1_0", 256, 54, 52, 1},
    {35, "tq2_0", 256, 66, 64, 1},
    {39, "mxfp4", 32, 17, 0, 0},
    {40, "nvfp4", 64, 36, 0, 0},
    {41, "q1_0", 128, 18, 0, 1},
    {42, "q2_0", 64, 18, 0, 1},
});

} // namespace

const BlockType* blockTypeNumbered(std::uint32_t number) {
    const auto found = std::ranges::find(blockTypes, number, &BlockType::number);
    return found != blockTypes.end() ? &*found : nullptr;
}

void dequantize(const BlockType& type, const std::byte* blocks, std::int64_t count, float* out) {
    HWY_DYNAMIC_DISPATCH(dequantizeBlocks)(type, blocks, count, out);
}

} // namespace loupe::gguf
#endif
