#include "engine/cpu/kernels.h"
#include "engine/cpu/types.h"
#include "engine/platform/checked.h"

namespace loupe::cpu {
namespace {

/// The part of a window that lies in the image, along one axis.
struct Taps {
    std::int64_t first; ///< In the image.
    std::int64_t count;
    std::int64_t countWithPadding;
};

std::vector<Taps> tapsAlong(const kernel::WindowAxis& axis, std::int64_t length, std::int64_t positions) {
    std::vector<Taps> taps(positions);
    for (std::int64_t position = 0; position < positions; ++position) {
        const std::int64_t start = position * axis.stride - axis.before;
        const auto tapsBefore = [&](std::int64_t edge) {
            return std::min(axis.size, divideRoundingUp(std::max<std::int64_t>(edge - start, 0), axis.dilation));
        };
        taps[position] = {start + tapsBefore(0) * axis.dilation, tapsBefore(length) - tapsBefore(0),
                          tapsBefore(length + axis.after)};
    }
    return taps;
}

/// With no positions to note, whole rows can be compared at once. `tallest` has room for one row.
template <typename T>
void largestOfLine(const T* plane, std::span<T> tallest, Taps rows, std::span<const Taps> across,
                   const kernel::Window& window, T* out) {
    constexpr T least = std::is_integral_v<T> ? std::numeric_limits<T>::min() : -std::numeric_limits<T>::infinity();
    std::ranges::fill(tallest, least);
    for (std::int64_t row = 0; row < rows.count; ++row) {
        const T* from = plane + (rows.first + row * window[0].dilation) * std::ssize(tallest);
#pragma omp simd
        for (std::size_t x = 0; x < tallest.size(); ++x)
            tallest[x] = extremeOf<true>(tallest[x], from[x]);
    }
    for (const Taps& columns : across) {
        T best = least;
        for (std::int64_t column = 0; column < columns.count; ++column)
            best = extremeOf<true>(best, tallest[columns.first + column * window[1].dilation]);
        *out++ = best;
    }
}

template <typename T>
void poolAll(const kernel::Pool& pool, const Call& call) {
    const Shape& image = call.inputs[0].layout.shape;
    const Shape& result = call.outputs[0].layout.shape;
    const std::vector<Taps> down = tapsAlong(pool.window[0], image[1], result[1]);
    const std::vector<Taps> across = tapsAlong(pool.window[1], image[2], result[2]);
    const auto forEachTap = [width = image[2], window = pool.window](Taps rows, Taps columns, const auto& visit) {
        for (std::int64_t row = 0; row < rows.count; ++row)
            for (std::int64_t column = 0; column < columns.count; ++column)
                visit((rows.first + row * window[0].dilation) * width + columns.first + column * window[1].dilation);
    };

    const auto poolLine = [&](std::int64_t line, Scratch& scratch) {
        const T* plane = call.inputs[0].data<T>() + line / result[1] * image[1] * image[2];
        T* out = call.outputs[0].data<T>() + line * result[2];
        const Taps rows = down[line % result[1]];
        if (pool.pooling == kernel::Pooling::Max && call.outputs.size() == 1)
            return largestOfLine(plane, scratch.take<T>(image[2]), rows, across, pool.window, out);
        for (std::size_t x = 0; x < across.size(); ++x) {
            const Taps columns = across[x];
            if (pool.pooling == kernel::Pooling::Max) {
                T best = std::is_integral_v<T> ? std::numeric_limits<T>::min() : -std::numeric_limits<T>::infinity();
                std::int64_t position = rows.first * image[2] + columns.first;
                forEachTap(rows, columns, [&](std::int64_t at) {
                    const bool better = (plane[at] > best) | isNan(plane[at]);
                    position = better ? at : position;
                    best = better ? plane[at] : best;
                });
                out[x] = best;
                call.outputs[1].data<std::int64_t>()[line * result[2] + x] = position;
            } else {
                decltype(wrapping(T())) sum = 0;
                forEachTap(rows, columns, [&](std::int64_t at) { sum += wrapping(plane[at]); });
                const std::int64_t count = pool.pooling == kernel::Pooling::AverageWithPadding
                                               ? rows.countWithPadding * columns.countWithPadding
                                               : rows.count * columns.count;
                out[x] = static_cast<T>(sum) /
                         static_cast<T>(std::is_integral_v<T> ? std::max<std::int64_t>(count, 1) : count);
            }
        }
    };
    const std::int64_t lines = result[0] * result[1];
    const std::int64_t linesPerTask =
        std::max<std::int64_t>((1 << 17) / result[2] / pool.window[0].size / pool.window[1].size, 1);
    call.forEachTask(divideRoundingUp(lines, linesPerTask), [&](std::int64_t task) {
        Scratch scratch;
        for (std::int64_t line = task * linesPerTask; line < std::min((task + 1) * linesPerTask, lines); ++line)
            poolLine(line, scratch);
    });
}

} // namespace

void run(const kernel::Pool& pool, const Call& call) {
    switch (call.outputs[0].type) {
    case Scalar::Float32: return poolAll<float>(pool, call);
    case Scalar::Float64: return poolAll<double>(pool, call);
    default: return poolAll<std::int64_t>(pool, call);
    }
}

} // namespace loupe::cpu
