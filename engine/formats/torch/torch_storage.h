#pragma once

#include "engine/collection/collection.h"
#include "engine/formats/python/value.h"

#include <functional>

namespace loupe {

/// One of PyTorch's element types.
struct TorchType {
    /// From a dtype such as torch.float16, or a storage class such as torch.HalfStorage.
    static TorchType named(std::string_view global);

    /// Throws the reason if values of this type cannot be decoded.
    DType decodable() const;

    std::string name;
    std::int64_t size = 1;
    std::optional<DType> stored; ///< The integer type, for a quantized one.
};

/// What a persistent id in a checkpoint's pickle stands for.
struct TorchStorage {
    std::shared_ptr<Storage> storage;
    TorchType type;
    bool bigEndian = false;
    std::int64_t offset = 0;      ///< In bytes. Before PyTorch 0.4 a storage could be a view of another.
    std::optional<Layout> layout; ///< In elements. Only in the tar format, where the id stands for a tensor.

    /// The view whose strides and offset are given in elements of `elementType`, as PyTorch counts them.
    Tensor view(const TorchType& elementType, Layout inElements) const;
};

using StorageResolver = std::function<TorchStorage(const python::Persistent&)>;

} // namespace loupe
