#include "engine/tensor/gather.h"

#include <algorithm>

namespace loupe {
namespace {

constexpr std::int64_t windowBytes = 256 << 10; // Read at once and then picked from, while it is in the cache.
constexpr std::int64_t readCostBytes = 4 << 10; // One more read takes about as long as copying this much.

struct Axis {
    std::int64_t length;
    std::int64_t from; ///< The stride in the storage; never negative.
    std::int64_t to;   ///< The stride in the output.
};

using AxisSpan = std::span<const Axis>;

/// With a constant size, each copy is a single move.
template <typename Size>
void copyRuns(Axis axis, Size runBytes, const std::byte* from, std::byte* to) {
    for (std::int64_t step = 0; step < axis.length; ++step)
        std::memcpy(to + step * axis.to, from + step * axis.from, runBytes);
}

void pick(Axis outer, AxisSpan inner, std::int64_t runBytes, const std::byte* from, std::byte* to) {
    if (!inner.empty()) {
        for (std::int64_t step = 0; step < outer.length; ++step)
            pick(inner[0], inner.subspan(1), runBytes, from + step * outer.from, to + step * outer.to);
        return;
    }
    switch (runBytes) {
    case 1: copyRuns(outer, std::integral_constant<std::size_t, 1>(), from, to); break;
    case 2: copyRuns(outer, std::integral_constant<std::size_t, 2>(), from, to); break;
    case 4: copyRuns(outer, std::integral_constant<std::size_t, 4>(), from, to); break;
    case 8: copyRuns(outer, std::integral_constant<std::size_t, 8>(), from, to); break;
    default: copyRuns(outer, static_cast<std::size_t>(runBytes), from, to);
    }
}

void readRuns(const StorageReader& storage, AxisSpan axes, std::int64_t runBytes, std::int64_t from, std::byte* to) {
    if (axes.empty()) {
        storage.read(from, {to, static_cast<std::size_t>(runBytes)});
        return;
    }
    const Axis outer = axes[0];
    const AxisSpan inner = axes.subspan(1);
    std::int64_t innerBytes = runBytes;
    for (const Axis& axis : inner)
        innerBytes += (axis.length - 1) * axis.from;

    if (innerBytes > windowBytes || runBytes > readCostBytes || outer.from - innerBytes > readCostBytes) {
        for (std::int64_t step = 0; step < outer.length; ++step)
            readRuns(storage, inner, runBytes, from + step * outer.from, to + step * outer.to);
        return;
    }
    const std::int64_t stepsPerWindow = outer.from == 0 ? outer.length : (windowBytes - innerBytes) / outer.from + 1;
    Scratch scratch;
    for (std::int64_t first = 0; first < outer.length; first += stepsPerWindow) {
        const Axis part{std::min(stepsPerWindow, outer.length - first), outer.from, outer.to};
        const Bytes window = scratch.take((part.length - 1) * part.from + innerBytes);
        storage.read(from + first * outer.from, window);
        pick(part, inner, runBytes, window.data(), to + first * outer.to);
    }
}

} // namespace

void gather(const StorageReader& storage, const Layout& layout, std::int64_t itemSize, Bytes out) {
    if (layout.count() * itemSize != std::ssize(out))
        fail("{} elements of {} bytes do not fill {} bytes", layout.count(), itemSize, out.size());
    if (out.empty())
        return;

    std::vector<Axis> axes;
    std::int64_t from = layout.offset;
    std::byte* to = out.data();
    std::int64_t runBytes = itemSize;
    std::int64_t packedStride = itemSize;
    for (int number = layout.rank() - 1; number >= 0; --number) {
        Axis axis{layout.shape[number], layout.strides[number], packedStride};
        packedStride *= axis.length;
        if (axis.length == 1)
            continue;
        if (axes.empty() && axis.from == runBytes) {
            runBytes *= axis.length;
            continue;
        }
        if (axis.from < 0) {
            from += (axis.length - 1) * axis.from;
            to += (axis.length - 1) * axis.to;
            axis = {axis.length, -axis.from, -axis.to};
        }
        axes.push_back(axis);
    }
    std::ranges::sort(axes, std::greater(), &Axis::from);
    readRuns(storage, axes, runBytes, from, to);
}

} // namespace loupe
