#include "engine/formats/pickle/library_objects.h"

#include "engine/formats/numpy/pickled_array.h"
#include "engine/formats/python/pickle.h"
#include "engine/formats/python/spelt_bytes.h"
#include "engine/formats/torch/containers.h"
#include "engine/platform/checked.h"

#include <utility>

namespace loupe {
namespace {

using namespace python;

/// Before protocol 2, an object is made by a helper that is given its class.
std::string_view classOfObject(Object& object) {
    const std::string_view name = nameOf(&object);
    return name.ends_with("._reconstructor") ? nameOf(requireItem(object.arguments, 0, "class")) : name;
}

/// joblib writes the elements after the wrapper's state, outside any opcode.
void unwrapJoblibArray(Object& wrapper, ByteCursor& cursor, Heap& heap) {
    const Value state = std::exchange(wrapper.state, {});
    const Value type = entryOf(state, "dtype");
    const Value shape = entryOf(state, "shape");
    Value data;
    if (holdsObjects(type)) {
        readPickle(cursor, heap);
    } else {
        if (!isNone(entryOf(state, "numpy_array_alignment_bytes")))
            cursor.skip(cursor.number<std::uint8_t>());
        const std::int64_t size = checkedMultiply(elementCount(requireIntegers(shape, "shape")), pickledItemSize(type));
        data = heap.make(Text{Text::Kind::Bytes, {}, cursor.skip(size), Op::BinBytes8});
    }
    wrapper.callable = heap.make(Global{"numpy._frombuffer"});
    wrapper.arguments = heap.make(Sequence{{data, type, shape, entryOf(state, "order")}, true});
}

} // namespace

Value standardised(Object& object, ByteCursor& cursor, Heap& heap) {
    const std::string_view name = classOfObject(object);
    if (name == "torch.storage._load_from_bytes")
        return heap.make(Persistent{requireItem(object.arguments, 0, "storage")});
    if (name.ends_with("numpy_pickle.NumpyArrayWrapper") && !isNone(object.state))
        unwrapJoblibArray(object, cursor, heap);
    else if (name.starts_with("jax.") && (name.ends_with("._reconstruct_array") || name.ends_with("_device_array")))
        object = {.callable = requireItem(object.arguments, 0, "constructor"),
                  .arguments = requireItem(object.arguments, 1, "arguments"),
                  .state = requireItem(object.arguments, 2, "data")};
    return &object;
}

/// Its bytes are a checkpoint of the legacy kind, with only that storage in it.
TorchStorage pickledStorage(const Persistent& reference, const Input& input) {
    const SourcePtr bytes = bytesIn(reference.id, std::nullopt, input.job());
    if (!bytes)
        fail("its storage is not in the pickle");
    const Input saved(memberOrigin(input.origin(), "storage", bytes), {0, bytes->size()}, input.job(),
                      OpenMode::Entries);
    const Collection file = isTorchLegacy(saved) ? readTorchLegacy(saved) : Collection();
    const Tensor* whole = file.tensors.size() == 1 ? file.tensors.front().inStorage() : nullptr;
    if (!whole)
        fail("its storage is not in the pickle");
    return {whole->storage(), TorchType::named(file.tensors.front().dtype)};
}

} // namespace loupe
