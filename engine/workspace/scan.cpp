#include "engine/workspace/scan.h"

#include "engine/analysis/sharing.h"
#include "engine/analysis/walk.h"
#include "engine/formats/tensor_file.h"
#include "engine/platform/parallel.h"

namespace loupe {
namespace {

Measurement measure(const TensorEntry& entry, int histogramBins, const Job& job) {
    if (!entry.values)
        return {.unsupported = entry.unsupported};
    try {
        Measurement result{statistics(*entry.values, ComplexPart::Magnitude, job)};
        if (const Statistics& found = result.statistics; histogramBins > 0 && found.finite > 0)
            result.histogram = histogram(*entry.values, ComplexPart::Magnitude, toDouble(found.min),
                                         toDouble(found.max), histogramBins, job);
        return result;
    } catch (const Error& error) {
        if (TensorEntry::concernsWholeFile(error))
            throw;
        return {.unsupported = error.what()};
    }
}

} // namespace

void scan(std::span<const TensorEntry* const> entries, int histogramBins, const Job& job,
          const std::function<void(std::size_t, const Measurement&)>& onMeasured) {
    std::vector<const Tensor*> tensors;
    tensors.reserve(entries.size());
    for (const TensorEntry* entry : entries)
        tensors.push_back(entry->values ? &*entry->values : nullptr);

    const std::vector<std::size_t> first = firstIdentical(tensors);
    std::multimap<std::size_t, std::size_t> twins;
    double elements = 0;
    for (std::size_t number = 0; number < entries.size(); ++number) {
        if (first[number] != number)
            twins.emplace(first[number], number);
        else if (tensors[number])
            elements += static_cast<double>(elementsToWalk(*tensors[number]));
    }
    job.expect(histogramBins > 0 ? 2 * elements : elements);

    parallelFor(std::ssize(entries), false, [&](std::size_t number) {
        if (first[number] != number)
            return;
        job.checkpoint();
        const Measurement measurement = measure(*entries[number], histogramBins, job);
        onMeasured(number, measurement);
        for (auto [twin, end] = twins.equal_range(number); twin != end; ++twin)
            onMeasured(twin->second, measurement);
    });
}

} // namespace loupe
