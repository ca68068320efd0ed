#pragma once

#include "engine/formats/torch/tensor_builder.h"
#include "engine/formats/writers/encoders.h"

#include <map>
#include <unordered_map>

namespace loupe {

/// Gathers the pickle and the records of a PyTorch file. It reads no values.
class TorchArchive {
public:
    explicit TorchArchive(const Job& job) : m_job(&job) {}

    /// Each view is saved with all of its storage.
    python::Value valueOf(const SavedValue& saved);

    /// Has a tensor of a pickle that was read stand for `tensor`, on the same device.
    void replace(const StridedCall& call, const Tensor& tensor);

    /// `original` has the storages that `root` still refers to from the file that it was read from.
    std::vector<ZipMember> members(const python::Value& root,
                                   const std::unordered_map<python::Value, TorchStorage>& original = {});

private:
    python::Value text(std::string bytes) {
        return m_heap.make(python::Text{python::Text::Kind::String, std::move(bytes)});
    }
    python::Value tuple(std::vector<python::Value> items) {
        return m_heap.make(python::Sequence{std::move(items), true});
    }
    python::Value tupleOf(const Shape& numbers, std::int64_t unit);
    python::Value global(const std::string& name);
    python::Value keyOfNewRecord(const Tensor& contents);
    python::Value keyOfStorage(const Tensor& view);
    python::Object* callFor(const Tensor& tensor, bool requiresGrad, const python::Value& device);

    const Job* m_job;
    python::Heap m_heap;
    std::map<std::string, python::Value> m_globals;
    /// PyTorch refuses one record under two types, so a storage is saved once for each.
    std::map<std::pair<const Storage*, Scalar>, python::Value> m_keys;
    std::vector<ZipMember> m_members;
};

/// Whether TorchArchive::members can write that reference of another file as it is.
bool canCarryOver(const python::Value& reference, const std::unordered_map<python::Value, TorchStorage>& original);

} // namespace loupe
