#include "engine/analysis/error_maps.h"

#include "engine/analysis/simd/convert.h"
#include "engine/analysis/tally.h"
#include "engine/platform/checked.h"
#include "engine/tensor/sources/computed_source.h"

#include <array>
#include <cmath>
#include <numeric>

namespace loupe {
namespace {

using Reals = std::span<const double>;

/// Makes one result of each `length` elements of both, taken as doubles, which follow one another in row-major order.
/// The last of a row may be fewer.
template <typename Result, typename Combine>
Compute combining(const Tensor& a, const Tensor& b, std::int64_t length, Combine combine) {
    const std::int64_t rowLength = length > 1 ? a.shape().back() : std::max<std::int64_t>(a.count(), 1);
    const auto startOf = [=, inRow = divideRoundingUp(rowLength, length)](std::int64_t number) {
        return number / inRow * rowLength + number % inRow * length;
    };
    return [=](std::int64_t first, Bytes out, const Job& job) {
        const std::int64_t count = std::ssize(out) / std::int64_t{sizeof(Result)};
        const std::int64_t step = std::max<std::int64_t>((1 << 18) / length, 1);
        std::array<Scratch, 4> scratch;
        for (std::int64_t begin = 0; begin < count; begin += step) {
            job.throwIfCancelled();
            const std::int64_t end = std::min(begin + step, count);
            const Range run{startOf(first + begin), startOf(first + end)};
            const auto read = [&](const Tensor& tensor, Scratch& stored, Scratch& widened) {
                return simd::asDoubles(tensor.scalar(), ComplexPart::Real,
                                       readRun(TensorReader(tensor, job), run, stored), widened);
            };
            const Reals fromA = read(a, scratch[0], scratch[1]);
            const Reals fromB = read(b, scratch[2], scratch[3]);
            std::int64_t leftInRow = rowLength - run.begin % rowLength;
            for (std::int64_t number = begin, at = 0; number < end; ++number) {
                const std::int64_t own = std::min(length, leftInRow);
                store(&out[number * sizeof(Result)],
                      static_cast<Result>(combine(fromA.subspan(at, own), fromB.subspan(at, own))));
                at += own;
                leftInRow = own < leftInRow ? leftInRow - own : rowLength;
            }
        }
    };
}

/// With the axis of the blocks and the last one exchanged.
Tensor turned(const Tensor& tensor, Blocks blocks) {
    Axes axes(tensor.rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes[blocks.axis], axes.back());
    return tensor.viewAs(tensor.layout().permuted(axes));
}

template <typename Combine>
Tensor mapBlocks(const Tensor& original, const Tensor& quantized, Blocks blocks, Combine combine) {
    Shape shape = turned(original, blocks).shape();
    shape.back() = divideRoundingUp(shape.back(), blocks.length);
    const Compute compute =
        combining<float>(turned(original, blocks), turned(quantized, blocks), blocks.length, combine);
    return turned(computedTensor(Scalar::Float32, shape, compute), blocks);
}

/// Through Elements, which hold complex numbers and 64-bit integers exactly.
Tensor exactErrorOf(const Tensor& a, const Tensor& b, Scalar type) {
    return computedTensor(type, a.shape(), [a, b, size = sizeOf(type)](std::int64_t first, Bytes out, const Job& job) {
        const Range run{first, first + std::ssize(out) / size};
        Scratch forA;
        Scratch forB;
        const ByteView fromA = readRun(TensorReader(a, job), run, forA);
        const ByteView fromB = readRun(TensorReader(b, job), run, forB);
        for (std::int64_t at = 0; at < run.size(); ++at) {
            const Element x = decodeElement(a.type(), &fromA[at * a.type().size()]);
            const Element y = decodeElement(b.type(), &fromB[at * b.type().size()]);
            const bool agree = x == y || (std::isnan(toDouble(x)) && std::isnan(toDouble(y)));
            const std::complex<double> error = agree ? 0 : subtract(y, x);
            std::memcpy(&out[at * size], &error, size);
        }
    });
}

} // namespace

Tensor errorOf(const Tensor& a, const Tensor& b) {
    const auto either = [&](auto holds) { return holds(a.type()) || holds(b.type()); };
    if (either([](const DType& type) { return type.typeClass() == TypeClass::Complex; }))
        return exactErrorOf(a, b, Scalar::Complex128);
    if (either([](const DType& type) { return type.typeClass() == TypeClass::Integer && type.size() == 8; }))
        return exactErrorOf(a, b, Scalar::Float64);
    const auto error = [](Reals x, Reals y) {
        return x[0] == y[0] || (std::isnan(x[0]) && std::isnan(y[0])) ? 0 : y[0] - x[0];
    };
    if (simd::fitsFloat(a.scalar()) && simd::fitsFloat(b.scalar()))
        return computedTensor(Scalar::Float32, a.shape(), combining<float>(a, b, 1, error));
    return computedTensor(Scalar::Float64, a.shape(), combining<double>(a, b, 1, error));
}

Tensor errorPerBlock(const Tensor& original, const Tensor& quantized, Blocks blocks) {
    return mapBlocks(original, quantized, blocks, [](Reals before, Reals after) {
        const simd::Distance sums = simd::distance(before, after, {});
        return sums.squaredErrors == 0 ? 0 : std::sqrt(sums.squaredErrors / sums.squaresA);
    });
}

Tensor zeroedPerBlock(const Tensor& original, const Tensor& quantized, Blocks blocks) {
    return mapBlocks(original, quantized, blocks, [](Reals before, Reals after) {
        std::int64_t zeroed = 0;
        for (std::size_t at = 0; at < before.size(); ++at)
            zeroed += static_cast<int>(before[at] != 0) & static_cast<int>(after[at] == 0);
        return static_cast<double>(zeroed) / static_cast<double>(before.size());
    });
}

Tensor spreadOver(const Tensor& perBlock, Blocks blocks) {
    const Tensor rows = turned(perBlock, blocks);
    const Tensor repeated = rowMajorOf(rows.viewAs(rows.layout().nested({{blocks.length}, {0}})));
    Shape shape = rows.shape();
    shape.back() *= blocks.length;
    return turned(repeated.viewAs(Layout::rowMajor(shape, repeated.type().size())), blocks);
}

} // namespace loupe
