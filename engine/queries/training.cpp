#include "engine/queries/training.h"

#include "engine/formats/registry.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/queries/cataloguing.h"

namespace loupe {
namespace {

TensorEntry entryOf(const SavedTensor& tensor, const Job& job) {
    Collection file = openTensorFile(pathFromUtf8(tensor.path), job);
    const auto entry = std::ranges::find(file.tensors, tensor.name, &TensorEntry::name);
    if (entry == file.tensors.end())
        fail("{} no longer holds {}", quote(file.key.name()), quote(tensor.name));
    return std::move(*entry);
}

} // namespace

SavedTensor SavedTensor::at(const training::Series& series, std::size_t row, std::size_t column) {
    const std::filesystem::path path = pathFromUtf8(series.folder) / pathFromUtf8(series.fileAt(row, column));
    return {toUtf8(path.generic_u8string()), series.rows[row].member.name};
}

OpenStepQuery::Result OpenStepQuery::run(Catalog& catalog, const Job& job) const {
    Collection one;
    one.key = {CollectionKind::Training, tensor.path};
    one.add(entryOf(tensor, job));
    one.numberStorages();
    return addTo(catalog, id, std::move(one), job);
}

Histogram StepHistogramQuery::run(const Catalog& /*catalog*/, const Job& job) const {
    const TensorEntry entry = entryOf(tensor, job);
    if (!entry.values)
        fail("{}", entry.unsupported);
    return histogram(*entry.values, ComplexPart::Magnitude, low, high, bins, job);
}

} // namespace loupe
