#include "engine/cpu/kernels.h"
#include "engine/cpu/simd/product.h"
#include "engine/platform/checked.h"
#include "engine/platform/parallel.h"

namespace loupe::cpu {
namespace {

constexpr std::int64_t patchBytes = 512 << 10; // The patches of one tile stay in the second cache.

/// For each `x` that is wanted, from[origin + x · step] if it is seen, and otherwise zero.
template <typename T>
void copyPadded(const T* from, std::int64_t origin, std::int64_t step, Range seen, Range wanted, T* to) {
    if (seen.empty()) {
        std::fill_n(to, wanted.size(), T(0));
        return;
    }
    to = std::fill_n(to, seen.begin - wanted.begin, T(0));
    from += origin + seen.begin * step;
    const auto gather = [&](auto every) {
#pragma omp simd
        for (std::int64_t at = 0; at < seen.size(); ++at)
            to[at] = from[at * every];
    };
    if (step == 1)
        std::copy_n(from, seen.size(), to);
    else if (step == 2) // As a constant, it becomes a shuffle.
        gather(std::integral_constant<std::int64_t, 2>());
    else
        gather(step);
    std::fill_n(to + seen.size(), wanted.end - seen.end, T(0));
}

/// Multiplies the filters by a matrix that has the patch under the window as a column, for a tile of positions at a
/// time.
template <typename T>
class Convolution {
public:
    Convolution(const kernel::Convolve& convolve, const Call& call)
        : m_call(&call), m_down(convolve.window[0]), m_across(convolve.window[1]), m_groups(convolve.groups),
          m_height(call.inputs[0].layout.shape[2]), m_width(call.inputs[0].layout.shape[3]),
          m_channels(call.inputs[1].layout.shape[1]), m_filters(call.inputs[1].layout.shape[0] / m_groups),
          m_depth(m_channels * m_down.size * m_across.size), m_outWidth(call.outputs[0].layout.shape[3]),
          m_positions(call.outputs[0].layout.shape[2] * m_outWidth) {}

    void run() const {
        const std::int64_t fitting = patchBytes / (m_depth * std::int64_t{sizeof(T)});
        const std::int64_t tiles = divideRoundingUp(m_positions, std::clamp<std::int64_t>(fitting / 64 * 64, 64, 4096));
        const std::int64_t allTiles = m_call->inputs[0].layout.shape[0] * m_groups * tiles;
        // With too few tiles for the threads, each takes some of the filters.
        const std::int64_t shares =
            std::min(divideRoundingUp(threadCount(), allTiles), divideRoundingUp(m_filters, 48));
        const std::int64_t tilesPerTask = std::clamp<std::int64_t>(
            allTiles / 32, 1, divideRoundingUp(1 << 29, divideRoundingUp(m_positions, tiles) * m_depth * m_filters));
        const auto startOf = [&](std::int64_t tile) { // At a whole number of vectors.
            return std::min(divideRoundingUp(m_positions, 16) * tile / tiles * 16, m_positions);
        };
        m_call->forEachTask(divideRoundingUp(allTiles, tilesPerTask) * shares, [&](std::int64_t task) {
            const std::int64_t first = task / shares * tilesPerTask;
            const Range filters{m_filters * (task % shares) / shares, m_filters * (task % shares + 1) / shares};
            for (std::int64_t tile = first; tile < std::min(first + tilesPerTask, allTiles); ++tile)
                convolveTile(tile / tiles, {startOf(tile % tiles), startOf(tile % tiles + 1)}, filters);
        });
    }

private:
    /// Where in the image a tap lies when the window is at its first position.
    struct Shift {
        std::int64_t down;
        std::int64_t across;
    };

    /// `image` counts the groups of all the images.
    void convolveTile(std::int64_t image, Range positions, Range own) const {
        const T* planes = m_call->inputs[0].template data<T>() + image * m_channels * m_height * m_width;
        Scratch scratch;
        // Rows longer than a cache line start at one. Loads that straddle two slow the product by a third.
        const std::int64_t pitch =
            positions.size() < 16 ? positions.size() : divideRoundingUp(positions.size(), 16) * 16;
        T* const patches = scratch.take<T>(m_depth * pitch).data();
        for (std::int64_t row = 0; pitch > positions.size() && row < m_depth; ++row)
            std::fill_n(patches + (row + 1) * pitch - 16, 16, T(0)); // Whatever lay there might be slow to multiply.
        const std::int64_t taps = m_down.size * m_across.size;
        const bool onlyShifts = m_down.stride == 1 && m_across.stride == 1 && m_outWidth == m_width;
        for (std::int64_t tap = 0; tap < taps; ++tap) {
            const Shift shift{tap / m_across.size * m_down.dilation - m_down.before,
                              tap % m_across.size * m_across.dilation - m_across.before};
            if (onlyShifts)
                copyShifted(planes, shift, positions, patches + tap * pitch, taps * pitch);
            else
                copyUnderTap(planes, shift, positions, patches + tap * pitch, taps * pitch);
        }

        const T* filters = m_call->inputs[1].template data<T>() + (image % m_groups * m_filters + own.begin) * m_depth;
        T* out =
            m_call->outputs[0].template data<T>() + (image * m_filters + own.begin) * m_positions + positions.begin;
        multiply(simd::Product<T>{own.size(),
                                  positions.size(),
                                  m_depth,
                                  {filters, m_depth, false},
                                  {patches, pitch, false},
                                  out,
                                  m_positions,
                                  false,
                                  true});
    }

    /// What one tap of the window sees in each channel, at each of those positions. Padding is zeros.
    void copyUnderTap(const T* planes, Shift shift, Range positions, T* to, std::int64_t channelPitch) const {
        const std::int64_t step = m_across.stride;
        const auto firstFrom = [&](std::int64_t x) {
            return divideRoundingUp(std::max<std::int64_t>(x - shift.across, 0), step);
        };
        const Range inImage{firstFrom(0), firstFrom(m_width)};
        for (std::int64_t row = positions.begin / m_outWidth; row * m_outWidth < positions.end; ++row) {
            const Range wanted{std::max<std::int64_t>(positions.begin - row * m_outWidth, 0),
                               std::min(positions.end - row * m_outWidth, m_outWidth)};
            const std::int64_t y = row * m_down.stride + shift.down;
            const Range seen = y < 0 || y >= m_height ? Range() : wanted.intersected(inImage);
            for (std::int64_t channel = 0; channel < m_channels; ++channel)
                copyPadded(planes, (channel * m_height + y) * m_width + shift.across, step, seen, wanted,
                           to + channel * channelPitch);
            to += wanted.size();
        }
    }

    /// The same where the positions lie as the pixels do, so that all the rows of a channel are one copy.
    void copyShifted(const T* planes, Shift shift, Range positions, T* to, std::int64_t channelPitch) const {
        const std::int64_t pixels = m_height * m_width;
        const std::int64_t offset = shift.down * m_width + shift.across;
        const Range seen = positions.intersected({-offset, pixels - offset});
        for (std::int64_t channel = 0; channel < m_channels; ++channel)
            copyPadded(planes, channel * pixels + offset, 1, seen, positions, to + channel * channelPitch);

        // These columns came round from a neighbouring row, and are padding.
        const Range wrapped = shift.across < 0 ? Range{0, -shift.across} : Range{m_width - shift.across, m_width};
        const Range columns = wrapped.intersected({0, m_width});
        for (std::int64_t start = positions.begin / m_width * m_width; start < positions.end; start += m_width) {
            const Range padding = positions.intersected({start + columns.begin, start + columns.end});
            for (std::int64_t at = padding.begin; at < padding.end; ++at)
                for (std::int64_t channel = 0; channel < m_channels; ++channel)
                    to[channel * channelPitch + at - positions.begin] = 0;
        }
    }

    const Call* m_call;
    kernel::WindowAxis m_down;
    kernel::WindowAxis m_across;
    std::int64_t m_groups;
    std::int64_t m_height;
    std::int64_t m_width;
    std::int64_t m_channels; ///< Of one group, as are the filters.
    std::int64_t m_filters;
    std::int64_t m_depth;
    std::int64_t m_outWidth;
    std::int64_t m_positions;
};

} // namespace

void run(const kernel::Convolve& convolve, const Call& call) {
    if (call.outputs[0].type == Scalar::Float32)
        Convolution<float>(convolve, call).run();
    else
        Convolution<double>(convolve, call).run();
}

} // namespace loupe::cpu
