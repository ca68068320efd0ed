#pragma once

#include "engine/tensor/dtype.h"

#include <array>
#include <cstddef>

/// The loops that turn codes into values. They are built for each instruction set.
namespace loupe::quantized {

/// Eight codes take a whole number of bytes, whatever their width.
inline constexpr std::int64_t octet = 8;

/// For each code of an octet, how many lie below it in its bytes.
using CodeOrder = std::array<std::int32_t, octet>;
inline constexpr CodeOrder lowestFirst = {0, 1, 2, 3, 4, 5, 6, 7};

/// Of floats or of integers, in native byte order.
void toFloats(Scalar type, const std::byte* elements, std::int64_t count, float* out);

/// Gives each code's entry of `levels`, or the code itself if that is null. It may read four bytes too many.
void unpackOctets(const std::byte* bytes, std::int64_t octets, int bits, const CodeOrder& order, const float* levels,
                  float* out);

/// A code from each word of `low`, at `shift`. What does not fit there is in the word of `high`.
void unpackAcross(const std::uint32_t* low, const std::uint32_t* high, int shift, int bits, std::int64_t count,
                  float* out);

/// For each group, value = (level − zero) · scale + bias.
struct Affine {
    const float* zeros;
    const float* scales;
    const float* biases;
};

/// The first group lacks its first `skipped` values.
void applyToGroups(Affine groups, std::int64_t length, std::int64_t skipped, std::int64_t count, float* values);

} // namespace loupe::quantized
