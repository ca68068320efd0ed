#include "engine/cpu/simd/product.h"

#include "engine/cpu/simd/prefetch.h"
#include "engine/cpu/simd/transpose.h"
#include "engine/platform/checked.h"
#include "engine/platform/memory.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/product.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::cpu::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A patch of the result is summed in registers: 24 of 32, or 12 of 16.
constexpr int patchRows = 6;
constexpr int patchVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;

// A block of the right factor stays in the second cache, while strips of the left one pass through the first.
constexpr std::int64_t blockDepth = 512;
constexpr std::int64_t blockRowBytes = HWY_TARGET <= HWY_AVX3 ? 1024 : 512;

template <typename T>
constexpr std::int64_t lanes = hn::MaxLanes(hn::ScalableTag<T>());

template <typename T>
struct Patch {
    std::int64_t depth;
    const T* left;
    std::int64_t leftPitch;
    const T* right;
    std::int64_t rightPitch;
    T* out;
    std::int64_t outPitch;
    bool adds;
};

template <typename T, int Rows, int Vectors>
HWY_NOINLINE void multiplyPatch(const Patch<T>& given) {
    const Patch<T> patch = given; // A copy that the stores cannot be taken to change.
    const hn::ScalableTag<T> d;
    hn::Vec<decltype(d)> sums[Rows * Vectors]; // GCC cannot construct a std::array of NEON's vectors.
#pragma GCC unroll 24
    for (int at = 0; at < Rows * Vectors; ++at) {
        sums[at] = hn::Zero(d);
        hwy::Prefetch(patch.out + at / Vectors * patch.outPitch + at % Vectors * lanes<T>);
    }
#pragma GCC unroll 4
    for (std::int64_t inner = 0; inner < patch.depth; ++inner) {
        hn::Vec<decltype(d)> across[Vectors];
#pragma GCC unroll 4
        for (int vector = 0; vector < Vectors; ++vector)
            across[vector] = hn::LoadU(d, patch.right + inner * patch.rightPitch + vector * lanes<T>);
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
            const auto scale = hn::Set(d, patch.left[row * patch.leftPitch + inner]);
#pragma GCC unroll 4
            for (int vector = 0; vector < Vectors; ++vector)
                sums[row * Vectors + vector] = hn::MulAdd(scale, across[vector], sums[row * Vectors + vector]);
        }
    }
#pragma GCC unroll 24
    for (int at = 0; at < Rows * Vectors; ++at) {
        T* const to = patch.out + at / Vectors * patch.outPitch + at % Vectors * lanes<T>;
        hn::StoreU(patch.adds ? hn::Add(sums[at], hn::LoadU(d, to)) : sums[at], d, to);
    }
}

template <typename T, int Vectors>
void multiplyPatch(std::int64_t rows, const Patch<T>& patch) {
    constexpr std::array byRows = {multiplyPatch<T, 1, Vectors>, multiplyPatch<T, 2, Vectors>,
                                   multiplyPatch<T, 3, Vectors>, multiplyPatch<T, 4, Vectors>,
                                   multiplyPatch<T, 5, Vectors>, multiplyPatch<T, 6, Vectors>};
    byRows[rows - 1](patch);
}

template <typename T, int MostVectors = patchVectors>
void multiplyPanel(std::int64_t rows, std::int64_t width, const Patch<T>& patch) {
    if (width == MostVectors * lanes<T>)
        multiplyPatch<T, MostVectors>(rows, patch);
    else if constexpr (MostVectors > 1)
        multiplyPanel<T, MostVectors - 1>(rows, width, patch);
}

/// For the last columns, which do not fill their last vector.
template <typename T>
void multiplyEdge(std::int64_t rows, std::int64_t columns, std::int64_t width, const Patch<T>& patch) {
    std::array<T, std::size_t{patchRows} * patchVectors * lanes<T>> sums;
    multiplyPanel<T>(
        rows, width,
        {patch.depth, patch.left, patch.leftPitch, patch.right, patch.rightPitch, sums.data(), width, false});
    for (std::int64_t row = 0; row < rows; ++row) {
        T* const to = patch.out + row * patch.outPitch;
        for (std::int64_t column = 0; column < columns; ++column)
            to[column] = sums[row * width + column] + (patch.adds ? to[column] : 0);
    }
}

/// Copies a rectangle of a factor into rows that are `pitch` apart.
template <typename T>
void pack(const Factor<T>& factor, Range rows, Range columns, T* to, std::int64_t pitch) {
    constexpr std::int64_t size = sizeof(T);
    if (factor.transposed)
        return transpose(reinterpret_cast<const std::byte*>(factor.data + columns.begin * factor.pitch + rows.begin),
                         factor.pitch * size, reinterpret_cast<std::byte*>(to), pitch * size, columns.size(),
                         rows.size(), size);
    constexpr std::int64_t rowsAhead = 8;
    for (std::int64_t row = rows.begin; row < rows.end; ++row, to += pitch) {
        const T* from = factor.data + row * factor.pitch + columns.begin;
        for (std::int64_t column = 0; row + rowsAhead < rows.end && column < columns.size(); column += 64 / size)
            hwy::Prefetch(from + rowsAhead * factor.pitch + column);
        std::copy_n(from, columns.size(), to);
    }
}

/// How many columns the next patch takes, of those that are left.
template <typename T>
std::int64_t panelWidth(std::int64_t left) {
    return std::min<std::int64_t>((left + lanes<T> - 1) / lanes<T>, patchVectors) * lanes<T>;
}

/// Copies a block of the right factor into panels, one after another, each as wide as a patch.
template <typename T>
void packPanels(const Factor<T>& right, Range depth, Range columns, T* panels) {
    constexpr std::int64_t fullWidth = patchVectors * lanes<T>;
    constexpr std::int64_t rowsAhead = 4;
    const hn::ScalableTag<T> d;
    const std::int64_t full = right.transposed ? 0 : columns.size() / fullWidth * fullWidth;
    for (std::int64_t row = 0; row < depth.size(); ++row) { // A whole row at a time, as it lies in memory.
        const T* from = right.data + (depth.begin + row) * right.pitch + columns.begin;
        const T* ahead = row + rowsAhead < depth.size() ? from + rowsAhead * right.pitch : from;
        for (std::int64_t column = 0; column < full; column += fullWidth) {
            T* const to = panels + column * depth.size() + row * fullWidth;
            for (std::int64_t at = 0; at < fullWidth; at += lanes<T>) {
                hwy::Prefetch(ahead + column + at);
                hn::StoreU(hn::LoadU(d, from + column + at), d, to + at);
            }
        }
    }
    for (std::int64_t column = columns.begin + full; column < columns.end;) {
        const std::int64_t width = panelWidth<T>(columns.end - column);
        T* const panel = panels + (column - columns.begin) * depth.size();
        if (column + width > columns.end) // Whatever lay there might be slow to multiply.
            std::fill_n(panel, width * depth.size(), T(0));
        pack(right, depth, {column, std::min(column + width, columns.end)}, panel, width);
        column += width;
    }
}

template <typename T>
void multiplyBlock(const Product<T>& product, Range depth, Range columns, Scratch& forLeft, Scratch& forRight) {
    T* const panels =
        product.rightIsScratch ? nullptr : forRight.take<T>(depth.size() * (columns.size() + lanes<T>)).data();
    if (panels)
        packPanels(product.right, depth, columns, panels);

    constexpr std::int64_t packedRows = 8 * patchRows;
    T* const strips = product.left.transposed ? forLeft.take<T>(packedRows * depth.size()).data() : nullptr;
    for (std::int64_t row = 0; row < product.rows; row += patchRows) {
        const std::int64_t rows = std::min<std::int64_t>(patchRows, product.rows - row);
        if (strips && row % packedRows == 0)
            pack(product.left, {row, std::min(row + packedRows, product.rows)}, depth, strips, depth.size());
        for (std::int64_t column = columns.begin; column < columns.end;) {
            const std::int64_t width = panelWidth<T>(columns.end - column);
            const Patch<T> patch{depth.size(),
                                 strips ? strips + row % packedRows * depth.size()
                                        : product.left.data + row * product.left.pitch + depth.begin,
                                 strips ? depth.size() : product.left.pitch,
                                 panels ? panels + (column - columns.begin) * depth.size()
                                        : product.right.data + depth.begin * product.right.pitch + column,
                                 panels ? width : product.right.pitch,
                                 product.out + row * product.outPitch + column,
                                 product.outPitch,
                                 product.adds || depth.begin > 0};
            // With each panel, one row of the next strip comes from memory.
            if (const std::int64_t next = row + patchRows + (column - columns.begin) / (patchVectors * lanes<T>);
                !strips && product.rows > packedRows &&
                next < std::min(row + 2 * std::int64_t{patchRows}, product.rows))
                prefetchAll(product.left.data + next * product.left.pitch + depth.begin, depth.size() * sizeof(T));
            if (column + width > columns.end)
                multiplyEdge(rows, columns.end - column, width, patch);
            else
                multiplyPanel(rows, width, patch);
            column += width;
        }
    }
}

template <typename T>
T dot(const T* a, const T* b, std::int64_t count) {
    constexpr std::int64_t stretch = 4096; // Summed apart, so that rounding errors grow slowly.
    double total = 0;
    for (std::int64_t start = 0; start < count; start += stretch) {
        const hn::ScalableTag<T> d;
        const std::int64_t end = std::min(start + stretch, count);
        auto even = hn::Zero(d);
        auto odd = hn::Zero(d);
        std::int64_t at = start;
        for (; at + 2 * lanes<T> <= end; at += 2 * lanes<T>) {
            even = hn::MulAdd(hn::LoadU(d, a + at), hn::LoadU(d, b + at), even);
            odd = hn::MulAdd(hn::LoadU(d, a + at + lanes<T>), hn::LoadU(d, b + at + lanes<T>), odd);
        }
        total += hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
        for (; at < end; ++at)
            total += a[at] * b[at];
    }
    return static_cast<T>(total);
}

template <typename T>
void multiplyAny(const Product<T>& product) {
    // With a vector on one side nothing is used twice, so packing would gain nothing.
    const bool linesArePacked =
        (!product.left.transposed || product.left.pitch == 1) && (product.right.transposed || product.right.pitch == 1);
    if (linesArePacked && (product.rows == 1 || product.columns == 1)) {
        for (std::int64_t row = 0; row < product.rows; ++row)
            for (std::int64_t column = 0; column < product.columns; ++column) {
                T& out = product.out[row * product.outPitch + column];
                out = dot(product.left.data + row * product.left.pitch,
                          product.right.data + column * product.right.pitch, product.depth) +
                      (product.adds ? out : 0);
            }
        return;
    }
    Scratch forLeft;
    Scratch forRight;
    constexpr std::int64_t width = blockRowBytes / sizeof(T);
    // A factor that needs no packing is cut only where it would take twice a block's room in the cache.
    const std::int64_t cuts = product.depth * std::min(product.columns, width) / (2 * blockDepth * width);
    const std::int64_t step = product.rightIsScratch ? divideRoundingUp(product.depth, 2 * cuts + 1) : blockDepth;
    for (std::int64_t inner = 0; inner < product.depth; inner += step)
        for (std::int64_t column = 0; column < product.columns; column += width)
            multiplyBlock(product, {inner, std::min(inner + step, product.depth)},
                          {column, std::min(column + width, product.columns)}, forLeft, forRight);
}

void multiplyFloats(const Product<float>& product) {
    multiplyAny(product);
}

void multiplyDoubles(const Product<double>& product) {
    multiplyAny(product);
}

} // namespace
} // namespace loupe::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::cpu::simd {
namespace {

HWY_EXPORT(multiplyFloats);
HWY_EXPORT(multiplyDoubles);

} // namespace

void multiply(const Product<float>& product) {
    HWY_DYNAMIC_DISPATCH(multiplyFloats)(product);
}

void multiply(const Product<double>& product) {
    HWY_DYNAMIC_DISPATCH(multiplyDoubles)(product);
}

} // namespace loupe::cpu::simd
#endif
