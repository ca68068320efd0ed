#include "engine/formats/writers/writers.h"

#include "engine/formats/safetensors_types.h"
#include "engine/formats/writers/encoders.h"
#include "engine/formats/writers/torch_archive.h"
#include "engine/platform/file.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/tensor/sharing/packing.h"
#include "engine/tensor/sources/computed_source.h"

#include <unordered_set>

namespace loupe {
namespace {

void writeContent(NewFile& file, Content content) {
    Scratch scratch;
    const Bytes block = scratch.take(1 << 20);
    while (const std::size_t count = content.read(block))
        file.write(block.first(count));
}

void requireDistinctNames(const std::vector<NamedTensor>& tensors) {
    std::unordered_set<std::string_view> names;
    for (const NamedTensor& each : tensors)
        if (!names.insert(each.name).second)
            fail("two tensors have the name {}", quote(each.name));
}

std::vector<ZipMember> flatCheckpointOf(std::vector<NamedTensor> tensors, const WriteOptions& options, const Job& job) {
    packStorages(tensors, job);
    std::map<const Storage*, int> users;
    for (const NamedTensor& each : tensors)
        ++users[each.tensor.storage().get()];
    SavedValue::Dict dict;
    for (const auto& [name, tensor] : tensors) {
        const bool isAlone = users[tensor.storage().get()] == 1 && canWrite(WrittenFormat::Pytorch, tensor.scalar());
        dict.keys.push_back({name});
        dict.values.push_back({isAlone ? rowMajorOf(tensor) : tensor, options.requiringGrad.contains(name)});
    }
    TorchArchive archive(job);
    return archive.members(archive.valueOf({std::move(dict)}));
}

void writeNamed(NewFile& file, WrittenFormat format, const std::vector<NamedTensor>& tensors, const Job& job,
                const WriteOptions& options) {
    requireDistinctNames(tensors);
    double bytes = 0;
    for (const NamedTensor& each : tensors)
        bytes += static_cast<double>(each.tensor.bytes());
    job.restart(bytes);
    switch (format) {
    case WrittenFormat::Npy:
        if (tensors.size() != 1)
            fail("a .npy file holds one tensor, not {}; use .npz", tensors.size());
        return writeContent(file, npyContent(tensors.front(), job));
    case WrittenFormat::Npz: {
        std::vector<ZipMember> members;
        members.reserve(tensors.size());
        for (const NamedTensor& each : tensors)
            members.push_back({each.name + ".npy", npyContent(each, job)});
        return writeZip(file, std::move(members));
    }
    case WrittenFormat::Safetensors:
        for (Content& part : safetensorsContents(tensors, options.metadata, job))
            writeContent(file, std::move(part));
        return;
    case WrittenFormat::Csv: return writeCsv(file, tensors, options.columnNames, job);
    case WrittenFormat::Pytorch: return writeZip(file, flatCheckpointOf(tensors, options, job));
    }
}

} // namespace

void writeFile(const std::filesystem::path& path, const Job& job, const std::function<void(NewFile&)>& write) {
    try {
        NewFile file(path);
        write(file);
        job.throwIfCancelled();
        file.commit();
    } catch (const Error& error) {
        throw error.in(printable(toUtf8(path)));
    }
}

WrittenFormat writtenFormatOf(const std::filesystem::path& path) {
    const std::string extension = extensionOf(path);
    if (extension == ".npy" || extension == ".npz")
        return extension == ".npy" ? WrittenFormat::Npy : WrittenFormat::Npz;
    if (extension == ".safetensors")
        return WrittenFormat::Safetensors;
    if (extension == ".csv")
        return WrittenFormat::Csv;
    if (extension != ".pt" && extension != ".pth")
        fail("{}: the name must end in .npy, .npz, .safetensors, .pt or .csv", printable(toUtf8(path)));
    return WrittenFormat::Pytorch;
}

bool canWrite(WrittenFormat format, Scalar type) {
    if (type == Scalar::Ticks) // Its unit is not kept.
        return false;
    const bool isText = type == Scalar::Utf8Text || type == Scalar::Utf32Text;
    switch (format) {
    case WrittenFormat::Csv: return true;
    case WrittenFormat::Pytorch: return !isText;
    case WrittenFormat::Safetensors:
        return !isText && std::ranges::count(safetensorsTypes, nameOf(type), &SafetensorsType::name) > 0;
    default: return isText || numpyHas(type);
    }
}

bool liesInWholeElements(const Tensor& tensor) {
    const auto inElements = [&](std::int64_t bytes) { return bytes >= 0 && bytes % tensor.type().size() == 0; };
    return inElements(tensor.layout().offset) && std::ranges::all_of(tensor.layout().strides, inElements);
}

bool canShareInPytorch(const Tensor& tensor) {
    return !tensor.isConjugated() && !tensor.isNegated() && tensor.type().typeClass() != TypeClass::Text &&
           liesInWholeElements(tensor);
}

void packStorages(std::span<NamedTensor> tensors, const Job& job) {
    std::map<std::pair<const Storage*, Scalar>, std::vector<Tensor*>> views;
    for (NamedTensor& each : tensors)
        if (canShareInPytorch(each.tensor))
            views[{each.tensor.storage().get(), each.tensor.scalar()}].push_back(&each.tensor);
    for (const auto& each : views)
        packViews(each.second, job);
}

void writeTensors(const std::filesystem::path& path, WrittenFormat format, const std::vector<NamedTensor>& tensors,
                  const Job& job, const WriteOptions& options) {
    writeFile(path, job, [&](NewFile& file) {
        writeNamed(file, format, tensors, job, options);
        if (options.beforeCommit)
            options.beforeCommit();
    });
}

void writeCheckpoint(const std::filesystem::path& path, const SavedValue& root, const Job& job) {
    writeFile(path, job, [&](NewFile& file) {
        TorchArchive archive(job);
        writeZip(file, archive.members(archive.valueOf(root)));
    });
}

} // namespace loupe
