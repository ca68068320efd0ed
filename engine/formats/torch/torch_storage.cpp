#include "engine/formats/torch/torch_storage.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"

#include <array>

namespace loupe {
namespace {

using Synonym = std::pair<std::string_view, std::string_view>;

constexpr auto storageClasses = std::to_array<Synonym>({
    {"FloatStorage", "float32"},
    {"BFloat16Storage", "bfloat16"},
    {"HalfStorage", "float16"},
    {"DoubleStorage", "float64"},
    {"LongStorage", "int64"},
    {"IntStorage", "int32"},
    {"ShortStorage", "int16"},
    {"CharStorage", "int8"},
    {"ByteStorage", "uint8"},
    {"UntypedStorage", "uint8"},
    {"BoolStorage", "bool"},
    {"ComplexFloatStorage", "complex64"},
    {"ComplexDoubleStorage", "complex128"},
    {"QInt8Storage", "qint8"},
    {"QUInt8Storage", "quint8"},
    {"QInt32Storage", "qint32"},
    {"QUInt4x2Storage", "quint4x2"},
    {"QUInt2x4Storage", "quint2x4"},
});

} // namespace

TorchType TorchType::named(std::string_view global) {
    std::string_view name = global.substr(global.rfind('.') + 1);
    if (const auto known = std::ranges::find(storageClasses, name, &Synonym::first); known != storageClasses.end())
        name = known->second;
    const std::optional<DType> stored = DType::named(name.starts_with('q') ? name.substr(1) : name);
    return {validUtf8(elided(name, 32)), stored ? stored->size() : 1, stored};
}

DType TorchType::decodable() const {
    if (!stored)
        fail("its type {} cannot be decoded", quote(name));
    return *stored;
}

Tensor TorchStorage::view(const TorchType& elementType, Layout inElements) const {
    for (std::int64_t& stride : inElements.strides) {
        if (stride < 0)
            fail("it has the negative stride {}, which PyTorch never writes", stride);
        stride = checkedMultiply(stride, elementType.size);
    }
    inElements.offset = checkedAdd(offset, checkedMultiply(inElements.offset, elementType.size));
    return {elementType.decodable().bigEndian(bigEndian), std::move(inElements), storage};
}

} // namespace loupe
