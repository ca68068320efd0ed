#include "engine/cpu/kernels.h"
#include "engine/cpu/simd/product.h"
#include "engine/cpu/strided_loop.h"
#include "engine/platform/checked.h"
#include "engine/platform/parallel.h"

namespace loupe::cpu {
namespace {

/// Multiplications between two checks for cancelling: some tens of milliseconds.
constexpr std::int64_t longestStretch = 1 << 29;
constexpr std::int64_t smallestTask = 1 << 20;

/// Integers are multiplied as unsigned, which gives the same bits and may wrap.
void multiply(const simd::Product<std::uint64_t>& product) {
    const auto at = [](const simd::Factor<std::uint64_t>& factor, std::int64_t row, std::int64_t column) {
        return factor.data[factor.transposed ? column * factor.pitch + row : row * factor.pitch + column];
    };
    const simd::Product<std::uint64_t> own = product; // A copy that the stores cannot be taken to change.
    for (std::int64_t row = 0; row < own.rows; ++row) {
        if (!own.adds)
            std::fill_n(own.out + row * own.outPitch, own.columns, 0);
        for (std::int64_t inner = 0; inner < own.depth; ++inner) {
            const std::uint64_t scale = at(own.left, row, inner);
            for (std::int64_t column = 0; column < own.columns; ++column)
                own.out[row * own.outPitch + column] += scale * at(own.right, inner, column);
        }
    }
}

/// The part of a matrix that starts at (row, column).
template <typename T>
simd::Factor<T> factorOf(const Operand& matrices, std::int64_t offset, std::int64_t row, std::int64_t column) {
    constexpr std::int64_t itemSize = sizeof(T);
    const Layout& layout = matrices.layout;
    const int last = layout.rank() - 1;
    const std::int64_t down = layout.strides[last - 1];
    const std::int64_t across = layout.strides[last];
    const bool transposed = layout.shape[last] > 1 ? across != itemSize : down == itemSize;
    const int outer = transposed ? last : last - 1;
    const std::int64_t pitch =
        layout.shape[outer] > 1 ? layout.strides[outer] / itemSize : layout.shape[transposed ? last - 1 : last];
    return {matrices.data<T>(offset + row * down + column * across), pitch, transposed};
}

template <typename T>
void multiplyAll(const Call& call) {
    const Operand& left = call.inputs[0];
    const Operand& right = call.inputs[1];
    const Operand& out = call.outputs[0];
    const int last = out.layout.rank() - 1;
    const std::int64_t rows = out.layout.shape[last - 1];
    const std::int64_t columns = out.layout.shape[last];
    const std::int64_t depth = left.layout.shape[last];
    const StridedLoop batch(std::array{&out.layout, &left.layout, &right.layout}, StridedLoop::Order::Logical,
                            [&](int axis) { return axis < last - 1; });

    // Each tile packs its own columns of the right factor, so tiles are made narrow before they are made low.
    const std::int64_t largestTile = std::is_integral_v<T> ? 1 << 16 : 1 << 20;
    std::int64_t height = rows;
    std::int64_t width = columns;
    const auto tilesPerMatrix = [&] { return divideRoundingUp(rows, height) * divideRoundingUp(columns, width); };
    while (height * width > largestTile ||
           (batch.count() * tilesPerMatrix() < 4 * threadCount() && std::max(height, width) > 64 &&
            height * width > 2 * smallestTask / depth)) {
        std::int64_t& longer = height >= width && width <= 256 ? height : width;
        longer = divideRoundingUp(longer, 128) * 64; // Whole patches.
    }
    const std::int64_t stretch =
        std::max<std::int64_t>((std::is_integral_v<T> ? longestStretch / 32 : longestStretch) / (height * width), 1);
    const std::int64_t across = divideRoundingUp(columns, width);
    const std::int64_t tiles = batch.count() * tilesPerMatrix();
    const std::int64_t tilesPerTask = std::max<std::int64_t>(smallestTask / (height * width) / depth, 1);

    call.forEachTask(divideRoundingUp(tiles, tilesPerTask), [&](std::int64_t task) {
        for (std::int64_t tile = task * tilesPerTask; tile < std::min((task + 1) * tilesPerTask, tiles); ++tile) {
            const std::int64_t matrix = tile / tilesPerMatrix();
            const std::int64_t row = tile % tilesPerMatrix() / across * height;
            const std::int64_t column = tile % across * width;
            for (std::int64_t inner = 0; inner < depth; inner += stretch) {
                call.job.throwIfCancelled();
                multiply(simd::Product<T>{
                    std::min(height, rows - row), std::min(width, columns - column), std::min(stretch, depth - inner),
                    factorOf<T>(left, batch.offsetAt(1, matrix), row, inner),
                    factorOf<T>(right, batch.offsetAt(2, matrix), inner, column),
                    out.data<T>(batch.offsetAt(0, matrix)) + row * columns + column, columns, inner > 0});
            }
        }
    });
}

} // namespace

void run(const kernel::MatMul& /*product*/, const Call& call) {
    switch (call.outputs[0].type) {
    case Scalar::Float32: return multiplyAll<float>(call);
    case Scalar::Float64: return multiplyAll<double>(call);
    default: return multiplyAll<std::uint64_t>(call);
    }
}

} // namespace loupe::cpu
