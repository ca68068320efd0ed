#include "engine/cpu/simd/transpose.h"

#include "engine/cpu/types.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/transpose.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::cpu::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A square of as many elements as fill 16 bytes. Interleaving its halves log₂(side) times transposes it.
template <std::int64_t ItemSize>
HWY_INLINE void transposeSquare(const std::byte* from, std::int64_t fromPitch, std::byte* to, std::int64_t toPitch) {
    constexpr int side = 16 / ItemSize;
#if HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE
    if constexpr (side > 1) {
        const hn::Full128<hwy::UnsignedFromSize<ItemSize>> d;
        const hn::Full128<std::uint8_t> bytes;
        hn::Vec<decltype(d)> rows[side]; // GCC cannot construct a std::array of NEON's vectors.
        for (int row = 0; row < side; ++row)
            rows[row] = hn::BitCast(d, hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from + row * fromPitch)));
        for (int round = 1; round < side; round *= 2) {
            hn::Vec<decltype(d)> before[side];
            for (int row = 0; row < side; ++row)
                before[row] = rows[row];
            for (int row = 0; row < side / 2; ++row) {
                rows[2 * row] = hn::InterleaveLower(d, before[row], before[row + side / 2]);
                rows[2 * row + 1] = hn::InterleaveUpper(d, before[row], before[row + side / 2]);
            }
        }
        for (int row = 0; row < side; ++row)
            hn::StoreU(hn::BitCast(bytes, rows[row]), bytes, reinterpret_cast<std::uint8_t*>(to + row * toPitch));
        return;
    }
#endif
    for (int row = 0; row < side; ++row)
        for (int column = 0; column < side; ++column)
            std::memcpy(to + column * toPitch + row * ItemSize, from + row * fromPitch + column * ItemSize, ItemSize);
}

void transposeAll(const std::byte* from, std::int64_t fromPitch, std::byte* to, std::int64_t toPitch, std::int64_t rows,
                  std::int64_t columns, std::int64_t itemSize) {
    withItemSize(itemSize, [=](auto size) HWY_ATTR {
        constexpr std::int64_t side = 16 / size;
        constexpr std::int64_t rowsAhead = 8; // The processor's own prefetching does not follow such long strides.
        const std::int64_t wholeRows = rows / side * side;
        const std::int64_t wholeColumns = columns / side * side;
        for (std::int64_t row = 0; row < wholeRows; row += side) {
            for (std::int64_t ahead = row + rowsAhead; ahead < std::min(row + rowsAhead + side, rows); ++ahead)
                for (std::int64_t line = 0; line < columns * size; line += 64)
                    hwy::Prefetch(from + ahead * fromPitch + line);
            for (std::int64_t column = 0; column < wholeColumns; column += side)
                transposeSquare<size>(from + row * fromPitch + column * size, fromPitch,
                                      to + column * toPitch + row * size, toPitch);
        }
        for (std::int64_t row = 0; row < rows; ++row)
            for (std::int64_t column = row < wholeRows ? wholeColumns : 0; column < columns; ++column)
                std::memcpy(to + column * toPitch + row * size, from + row * fromPitch + column * size, size);
    });
}

} // namespace
} // namespace loupe::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::cpu::simd {
namespace {

HWY_EXPORT(transposeAll);

} // namespace

void transpose(const std::byte* from, std::int64_t fromPitch, std::byte* to, std::int64_t toPitch, std::int64_t rows,
               std::int64_t columns, std::int64_t itemSize) {
    HWY_DYNAMIC_DISPATCH(transposeAll)(from, fromPitch, to, toPitch, rows, columns, itemSize);
}

} // namespace loupe::cpu::simd
#endif
