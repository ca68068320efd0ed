#include "engine/formats/registry.h"

#include "engine/formats/foreign_files.h"
#include "engine/formats/format.h"
#include "engine/formats/model_folder.h"
#include "engine/platform/file.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <unordered_map>
#include <unordered_set>

namespace loupe {
namespace {

/// The first that recognises a file reads it, so those with the weakest signatures come last.
const std::vector<Format>& formats() {
    static const std::vector<Format> all = {
        npyFormat(),         pngFormat(),  pytorchFormat(), npzFormat(),
        safetensorsFormat(), jpegFormat(), onnxFormat(),    shardIndexFormat(),
    };
    return all;
}

TensorFile readIndex(const std::filesystem::path& path, bool isShard, const Job& job, Reading reading) {
    const auto file = std::make_shared<const File>(path);
    const Input input(file, job, reading);
    const auto format = std::ranges::find_if(formats(), [&](const Format& each) { return each.recognises(input); });
    if (format == formats().end())
        fail("{}", describeForeignFile(input));
    if (isShard && format->id == shardIndexFormat().id)
        fail("it is another index, not a file of tensors");

    TensorFile index = format->readIndex(input);
    index.path = path;
    if (index.format.empty())
        index.format = format->id;
    index.files.push_back(file);
    for (TensorEntry& entry : index.tensors)
        if (!entry.file)
            entry.file = file;
    return index;
}

/// {"a.b": x, "a": {"b": y}} spells one name twice. The second becomes "a.b (2)".
void makeNamesUnique(std::vector<TensorEntry>& tensors) {
    std::unordered_set<std::string_view> taken(tensors.size());
    std::vector<TensorEntry*> repeats;
    for (TensorEntry& entry : tensors)
        if (!taken.insert(entry.name).second)
            repeats.push_back(&entry);

    std::unordered_map<std::string, int> lastNumber;
    for (TensorEntry* entry : repeats) {
        const auto counter = lastNumber.try_emplace(entry->name, 1).first;
        do {
            entry->name = fmt::format("{} ({})", counter->first, ++counter->second);
        } while (!taken.insert(entry->name).second);
    }
}

void numberStorages(std::vector<TensorEntry>& tensors) {
    std::unordered_map<const Storage*, std::int64_t> numbers(tensors.size());
    for (TensorEntry& entry : tensors)
        if (const Tensor* tensor = entry.inStorage())
            entry.storage = numbers.try_emplace(tensor->storage().get(), std::ssize(numbers)).first->second;
}

} // namespace

TensorFile openTensorFile(const std::filesystem::path& path, const Job& job, Reading reading) {
    std::filesystem::path file = path;
    try {
        if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
            file = findModelIn(path);
        TensorFile index = readIndex(file, false, job, reading);
        makeNamesUnique(index.tensors);
        numberStorages(index.tensors);
        return index;
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& exception) {
        throw asError(exception).in(printable(toUtf8(file)));
    }
}

TensorFile openShard(const std::filesystem::path& path, const Job& job) {
    return readIndex(path, true, job, Reading::Entries);
}

std::vector<std::string_view> knownExtensions() {
    std::vector<std::string_view> extensions;
    for (const Format& format : formats())
        extensions.insert(extensions.end(), format.extensions.begin(), format.extensions.end());
    return extensions;
}

} // namespace loupe
