#include "engine/model/resampling.h"

#include "engine/ops/indexing.h"
#include "engine/ops/term.h"
#include "engine/platform/checked.h"

#include <cmath>
#include <numeric>

namespace loupe::model {
namespace {

using Mapping = Resampling::Mapping;

/// Where a position of the result lies in the input.
double sourceOf(const Resampling& how, double position, double from, double to, double scale) {
    const double centred = (position + 0.5) / scale - 0.5;
    const double share = to > 1 ? position / (to - 1) : how.mapping == Mapping::Crop ? 0.5 : 0;
    switch (how.mapping) {
    case Mapping::HalfPixel: return centred;
    case Mapping::Symmetric: return centred + from / 2 * (1 - to / (scale * from));
    case Mapping::PyTorch: return to > 1 ? centred : 0;
    case Mapping::AlignCorners: return share * (from - 1);
    case Mapping::Asymmetric: return position / scale;
    case Mapping::ForNearest: return centred + 0.5;
    default: return (how.regionStart + share * (how.regionEnd - how.regionStart)) * (from - 1);
    }
}

double rounded(Resampling::Rounding rounding, double position) {
    // The scale is a float32, so that a position which is meant to be a half may be a little off it.
    const double tidy = static_cast<float>(position);
    const std::array results = {std::ceil(tidy - 0.5), std::floor(tidy + 0.5), std::floor(tidy), std::ceil(tidy)};
    return results.at(static_cast<std::size_t>(rounding));
}

double weightAt(const Resampling& how, double distance) {
    if (how.mode == Resampling::Mode::Linear)
        return std::max(1 - distance, 0.0);
    const double a = how.cubicSlope;
    return distance <= 1  ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
           : distance < 2 ? (((distance - 5) * distance + 8) * distance - 4) * a
                          : 0;
}

template <typename T>
Tensor alongAxis(Scalar type, const std::vector<T>& values, int axis, int rank) {
    Shape shape(rank - axis, 1);
    shape.front() = std::ssize(values);
    return ops::fromHost(type, shape, std::as_bytes(std::span(values)));
}

Tensor picked(const Tensor& tensor, int axis, const std::vector<double>& positions) {
    Integers indices;
    indices.reserve(positions.size());
    for (const double position : positions)
        indices.push_back(
            static_cast<std::int64_t>(std::clamp(position, 0.0, static_cast<double>(tensor.shape()[axis] - 1))));
    return ops::Picks::slices(tensor, axis, ops::indexTensor(indices)).gather();
}

Tensor interpolated(const Resampling& how, const Tensor& tensor, int axis, const std::vector<double>& sources,
                    double scale) {
    const auto from = static_cast<double>(tensor.shape()[axis]);
    const double squeeze = how.antialias ? std::clamp(scale, 0.5 / from, 1.0) : 1;
    const double reach = std::ceil((how.mode == Resampling::Mode::Linear ? 1 : 2) / squeeze);
    const Scalar type = isInexact(tensor.scalar()) ? kernel::computeType(tensor.scalar()) : Scalar::Float32;
    std::vector<double> totals(sources.size());
    std::optional<ops::Term> sum;
    for (std::int64_t tap = 1; tap <= 2 * static_cast<std::int64_t>(reach); ++tap) {
        std::vector<double> positions;
        std::vector<double> weights;
        for (std::size_t at = 0; const double source : sources) {
            const double position = positions.emplace_back(std::floor(source) - reach + static_cast<double>(tap));
            const bool counts = !how.excludesOutside || (position >= 0 && position < from);
            totals[at++] += weights.emplace_back(counts ? weightAt(how, std::abs(position - source) * squeeze) : 0);
        }
        const ops::Term part =
            ops::Term(picked(tensor, axis, positions), type) * alongAxis(Scalar::Float64, weights, axis, tensor.rank());
        sum = sum ? *sum + part : part;
    }
    return sum.value_or(ops::Term(tensor)) / alongAxis(Scalar::Float64, totals, axis, tensor.rank());
}

} // namespace

Tensor Resampling::apply(const Tensor& tensor, int axis, std::int64_t length, double scale) const {
    const std::int64_t from = tensor.shape()[axis];
    if (length < 0 || from == 0 || !(scale > 0) || !std::isfinite(scale + regionStart + regionEnd))
        fail("axis {} cannot be resized from {} to {}", axis, from, length);
    requireMemory(checkedMultiply(length, 64));
    std::vector<double> sources(length);
    std::vector<std::uint8_t> outside(length);
    for (std::int64_t at = 0; at < length; ++at) {
        sources[at] =
            sourceOf(*this, static_cast<double>(at), static_cast<double>(from), static_cast<double>(length), scale);
        outside[at] = sources[at] < 0 || sources[at] > static_cast<double>(from - 1) ? 1 : 0;
        sources[at] = mode == Mode::Nearest ? rounded(rounding, sources[at]) : sources[at];
    }
    Tensor result =
        mode == Mode::Nearest ? picked(tensor, axis, sources) : interpolated(*this, tensor, axis, sources, scale);
    if (mapping != Mapping::Crop)
        return result;
    return ops::Term(alongAxis(Scalar::Bool, outside, axis, tensor.rank()), result.scalar())
        .choose(valueOutside, result);
}

} // namespace loupe::model
