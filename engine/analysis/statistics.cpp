#include "engine/analysis/statistics.h"

#include "engine/analysis/simd/bins.h"
#include "engine/analysis/simd/convert.h"
#include "engine/analysis/summary.h"
#include "engine/analysis/walk.h"

#include <cmath>

namespace loupe {
namespace {

Histogram emptyHistogram(const DType& type, double low, double high, int bins) {
    const bool whole = type.typeClass() == TypeClass::Integer || type.typeClass() == TypeClass::Bool;
    if (whole && std::max(-low, high) < 0x1p51) {
        const double first = std::ceil(low);
        const double values = std::max(1.0, std::floor(high) - first + 1);
        const double perBin = std::ceil(values / bins);
        const double count = std::ceil(values / perBin);
        return {first - 0.5, first - 0.5 + count * perBin, std::vector<std::int64_t>(static_cast<std::size_t>(count))};
    }
    return {low, high, std::vector<std::int64_t>(high > low ? bins : 1)};
}

void countInto(std::span<std::int64_t> counts, const Histogram& range, Scalar type, ComplexPart part,
               ByteView elements) {
    Scratch scratch;
    if (simd::fitsFloat(type) && simd::binsFitFloat(range.low, range.high))
        simd::countIntoBins(simd::asFloats(type, elements, scratch), range.low, range.high, counts);
    else
        simd::countIntoBins(simd::asDoubles(type, part, elements, scratch), range.low, range.high, counts);
}

/// Null unless a shader should measure the tensor. A small one is quicker to download.
std::shared_ptr<const DeviceMemory> measuringDevice(const StorageReader& reader, const Tensor& tensor) {
    constexpr std::int64_t fewestElements = 1 << 16;
    const std::int64_t size = tensor.type().size();
    const Layout& layout = tensor.layout();
    if (tensor.count() < fewestElements || !tensor.isPlain() || layout.offset % size != 0 ||
        std::ranges::any_of(layout.strides, [&](std::int64_t stride) { return stride % size != 0; }))
        return nullptr;
    const std::shared_ptr<const DeviceMemory> memory = reader.onlyOnDevice(tensor.extent());
    return memory && memory->measures(tensor.scalar()) ? memory : nullptr;
}

/// Empty if there is no device, or it has no room to work.
template <typename Measure>
auto unlessDeclined(const std::shared_ptr<const DeviceMemory>& device, const Measure& measure) {
    using Results = decltype(measure(*device));
    try {
        return device ? measure(*device) : Results();
    } catch (const Declined&) {
        return Results();
    }
}

std::vector<Summary> summariesOfShares(const Tensor& tensor, ComplexPart part, const Job& job) {
    std::vector<Summary> shares;
    const StorageReader reader(tensor.storage(), job);
    const auto moments = unlessDeclined(measuringDevice(reader, tensor), [&](const DeviceMemory& device) {
        return device.momentsOfShares(tensor.scalar(), StorageOrder(tensor.layout()).layout(), job);
    });
    if (!moments.empty()) {
        std::ranges::transform(moments, std::back_inserter(shares), [](const Moments& found) {
            return Summary{std::llround(found.finite),
                           std::llround(found.nan),
                           std::llround(found.inf),
                           std::llround(found.zeros),
                           found.low,
                           found.high,
                           found.mean,
                           found.squares};
        });
        reader.requireCurrent();
        return shares;
    }
    const Walk walk(tensor, job);
    shares.resize(walk.shares());
    walk.run(
        [&](const Walk::Step& step) { shares[step.share].merge(Summary::of(tensor.scalar(), part, step.elements)); });
    return shares;
}

std::vector<std::vector<std::int64_t>> countsOfShares(const Tensor& tensor, ComplexPart part, const Histogram& range,
                                                      const Job& job) {
    const StorageReader reader(tensor.storage(), job);
    const int bins = static_cast<int>(range.counts.size());
    auto counts = unlessDeclined(bins <= DeviceMemory::mostBins ? measuringDevice(reader, tensor) : nullptr,
                                 [&](const DeviceMemory& device) {
                                     return device.histogram(tensor.scalar(), StorageOrder(tensor.layout()).layout(),
                                                             range.low, range.high, bins, job);
                                 });
    if (!counts.empty()) {
        reader.requireCurrent();
        return {std::move(counts)};
    }
    const Walk walk(tensor, job);
    std::vector<std::vector<std::int64_t>> shares(walk.shares(), range.counts);
    walk.run(
        [&](const Walk::Step& step) { countInto(shares[step.share], range, tensor.scalar(), part, step.elements); });
    return shares;
}

} // namespace

double Statistics::outlierScore() const {
    const double rms = std::hypot(mean, std);
    return finite > 0 && rms > 0 ? std::max(-toDouble(min), toDouble(max)) / rms : 0;
}

Statistics statistics(const Tensor& tensor, ComplexPart part, const Job& job) {
    if (tensor.type().typeClass() == TypeClass::Text)
        return {};
    const Scalar type = tensor.type().scalar();
    const Population population(tensor, job);
    Summary total;
    for (const Summary& share : summariesOfShares(population.distinct, part, job))
        total.merge(share);
    total.merge(Summary::ofZeros(type, population.implicitZeros));

    Statistics result = statisticsOf(total, tensor.type());
    for (std::int64_t* count : {&result.finite, &result.nan, &result.inf, &result.zeros})
        *count *= population.repeats;
    return result;
}

Statistics statisticsOf(const Summary& all, const DType& type) {
    Statistics result{all.finite, all.nan, all.inf, all.zeros};
    if (all.finite > 0) {
        std::tie(result.min, result.max) = all.extremes(type);
        result.mean = all.mean();
        result.std = all.standardDeviation();
    }
    return result;
}

Histogram histogram(const Tensor& tensor, ComplexPart part, double low, double high, int bins, const Job& job) {
    Histogram result = emptyHistogram(tensor.type(), low, high, bins);
    const Population population(tensor, job);
    const auto shares = countsOfShares(population.distinct, part, result, job);

    if (population.implicitZeros > 0) {
        Scratch scratch;
        const std::span<double> zero = scratch.take<double>(1);
        zero[0] = 0;
        simd::countIntoBins(zero, result.low, result.high, result.counts);
        for (std::int64_t& count : result.counts)
            count *= population.implicitZeros;
    }
    for (const auto& share : shares)
        for (std::size_t bin = 0; bin < share.size(); ++bin)
            result.counts[bin] += share[bin] * population.repeats;
    return result;
}

std::vector<double> quantiles(const Tensor& tensor, ComplexPart part, const std::vector<double>& fractions,
                              const Job& job) {
    constexpr std::int64_t mostElements = 1 << 20;
    constexpr std::int64_t runLength = 256;
    const TensorReader reader(tensor, job);
    const Layout distinct = StorageOrder(tensor.layout()).layout();
    const Pieces runs(distinct, runLength);
    const std::int64_t taken = distinct.count() <= mostElements ? runs.count() : mostElements / runLength;

    std::vector<double> sample;
    Scratch scratch;
    for (std::int64_t turn = 0; turn < taken; ++turn) {
        job.checkpoint();
        // One run from each stretch, at a place that wanders, so as not to fall in step with the rows.
        const double stretch = static_cast<double>(runs.count()) / static_cast<double>(taken);
        const double wander = stretch > 1 ? std::fmod(static_cast<double>(turn) * 0.6180339887, 1.0) : 0;
        const auto number = static_cast<std::int64_t>((static_cast<double>(turn) + wander) * stretch);
        const ByteView elements = reader.read(runs[std::min(number, runs.count() - 1)].layout, scratch);
        simd::withNumbers(tensor.type().scalar(), part, elements, [&](auto numbers) {
            std::ranges::copy_if(numbers, std::back_inserter(sample), [](auto x) { return std::isfinite(x); });
        });
    }

    std::vector<double> values;
    for (const double fraction : sample.empty() ? std::vector<double>() : fractions) {
        const auto rank = sample.begin() + std::llround(fraction * static_cast<double>(sample.size() - 1));
        std::ranges::nth_element(sample, rank);
        values.push_back(*rank);
    }
    return values;
}

} // namespace loupe
