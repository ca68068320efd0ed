#include "engine/formats/tensor_file.h"

#include "engine/platform/file.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <array>

namespace loupe {
namespace {

constexpr std::size_t longestProperty = 4096;

} // namespace

TensorEntry TensorEntry::plain(const Tensor& tensor, std::string_view label) {
    return {.dtype = std::string(label.empty() ? tensor.type().name() : label),
            .shape = tensor.shape(),
            .values = tensor,
            .stored = tensor,
            .bytes = std::min(tensor.count() * tensor.type().size(), tensor.extent().size())};
}

void TensorFile::add(TensorEntry entry) {
    limits::requireTensorCount(std::ssize(tensors) + 1);
    limits::requireNameBytes(std::ssize(entry.name));
    m_nameBytes += std::ssize(entry.name);
    limits::requireHeaderBytes(m_nameBytes); // Nested keys spell out far more text than the file holds.
    entry.name = validUtf8(entry.name);
    tensors.push_back(std::move(entry));
}

void TensorFile::addShard(TensorFile shard) {
    for (TensorEntry& entry : shard.tensors)
        add(std::move(entry));
    if (shards++ == 0) {
        format = shard.format;
        for (const Property& property : shard.wholeMetadata())
            addMetadata(property.name, property.value);
    }
    for (const Property& property : shard.otherValues)
        addOtherValue(property.name, property.value);
    strayBytes += shard.strayBytes;
    files.insert(files.end(), shard.files.begin(), shard.files.end());
}

bool TensorFile::holdsArrays() const {
    constexpr auto ofArrays =
        std::to_array<std::string_view>({"npy", "npz", "image", "text", "matlab", "zarr", "hdf5", "raw"});
    return model || graph || std::ranges::count(ofArrays, format) > 0;
}

void TensorFile::addMetadata(std::string_view name, std::string_view value) {
    if (hasRoomForProperties() && std::max(name.size(), value.size()) > longestProperty)
        m_shortenedMetadata.emplace_back(metadata.size(), Property{validUtf8(name), validUtf8(value)});
    addProperty(metadata, name, value);
}

std::vector<Property> TensorFile::wholeMetadata() const {
    std::vector<Property> whole = metadata;
    for (const auto& [place, property] : m_shortenedMetadata)
        whole.at(place) = property;
    return whole;
}

void TensorFile::addOtherValue(std::string_view name, std::string_view value) {
    addProperty(otherValues, name, value);
}

bool TensorFile::hasRoomForProperties() const {
    return metadata.size() + otherValues.size() < 5'000;
}

void TensorFile::addProperty(std::vector<Property>& list, std::string_view name, std::string_view value) {
    if (hasRoomForProperties())
        list.push_back({validUtf8(elided(name, longestProperty)), validUtf8(elided(value, longestProperty))});
    else
        ++omittedProperties;
}

std::int64_t TensorFile::sizeOnDisk() const {
    std::int64_t size = chunkBytes;
    for (const auto& file : files)
        size += file->size();
    return size;
}

void TensorFile::requireUnchanged() const {
    for (const auto& file : files)
        file->requireUnchanged();
}

} // namespace loupe
