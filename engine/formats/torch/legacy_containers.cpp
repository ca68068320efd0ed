#include "engine/formats/archive/tar_archive.h"
#include "engine/formats/python/pickle.h"
#include "engine/formats/torch/checkpoint_walk.h"
#include "engine/formats/torch/containers.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <unordered_map>

namespace loupe {
namespace {

using namespace python;

/// Storages by their keys, which are numbers in some places and the same numbers as text in others.
class Storages {
public:
    static std::string keyOf(const Value& key) { return as<Text>(key) ? std::string(textOf(key)) : spell(key); }

    void add(const Value& key, TorchStorage storage) { m_storages[keyOf(key)] = std::move(storage); }

    /// Both old formats write a storage as its element count and then its elements, little-endian.
    void read(ByteCursor& cursor, const Value& key, const TorchType& type) {
        const std::int64_t bytes = checkedMultiply(cursor.number<std::int64_t>(), type.size);
        add(key, {std::make_shared<Storage>(Buffer(cursor.skip(bytes))), type});
    }

    /// The storage, from the element `offset` on.
    TorchStorage find(const Value& key, const Value& offset = std::int64_t{0}) const {
        const auto found = m_storages.find(keyOf(key));
        if (found == m_storages.end())
            fail("its storage {} is not in the file", quote(keyOf(key)));
        TorchStorage view = found->second;
        view.offset = checkedAdd(view.offset, checkedMultiply(requireInteger(offset, "offset"), view.type.size));
        return view;
    }

private:
    std::unordered_map<std::string, TorchStorage> m_storages;
};

Storages readTarStorages(ByteCursor cursor, Heap& heap) {
    Storages storages;
    for (std::int64_t left = requireInteger(readPickle(cursor, heap), "storage count"); left > 0; --left) {
        const Value header = readPickle(cursor, heap);
        storages.read(cursor, requireItem(header, 0, "storage key"),
                      TorchType::named(nameOf(requireItem(header, 2, "storage type"))));
    }
    const Value views = readPickle(cursor, heap);
    for (const Value& view : itemsOf(views))
        storages.add(requireItem(view, 0, "storage key"),
                     storages.find(requireItem(view, 1, "storage key"), requireItem(view, 2, "offset")));
    return storages;
}

Storages readTarTensors(ByteCursor cursor, const Storages& storages, Heap& heap) {
    Storages tensors;
    for (std::int64_t left = requireInteger(readPickle(cursor, heap), "tensor count"); left > 0; --left) {
        const Value header = readPickle(cursor, heap);
        const auto rank = cursor.number<std::uint32_t>();
        cursor.number<std::uint32_t>(); // The rank was written as 8 bytes, of which these hold anything.
        limits::requireRank(rank);
        Layout layout{Shape(rank), Shape(rank)};
        cursor.read(std::as_writable_bytes(std::span(layout.shape)));
        cursor.read(std::as_writable_bytes(std::span(layout.strides)));
        layout.offset = cursor.number<std::int64_t>();

        TorchStorage tensor = storages.find(requireItem(header, 1, "storage key"));
        tensor.layout = std::move(layout);
        tensors.add(requireItem(header, 0, "tensor key"), std::move(tensor));
    }
    return tensors;
}

} // namespace

bool isTorchLegacy(const Input& input) {
    // The first pickle is this integer, after a protocol and perhaps a frame.
    constexpr std::string_view magic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    return input.head().starts_with('\x80') && input.head().substr(0, 32).find(magic) != std::string_view::npos;
}

/// Five pickles in a row: the magic number, a version, the system, the object and the storage keys. Then the storages.
Collection readTorchLegacy(const Input& input) {
    Heap heap;
    ByteCursor cursor(input.source(), input.job());
    for (int skipped = 0; skipped < 3; ++skipped)
        readPickle(cursor, heap);
    const Value root = readPickle(cursor, heap);
    const Value keys = readPickle(cursor, heap);
    const std::int64_t pickleBytes = cursor.position();

    // An id is ("storage", class, key, device, element count, view), and only there is a storage's type given.
    std::unordered_map<std::string, std::string_view> classes;
    for (const Persistent& reference : heap.persistents())
        if (const auto id = itemsOf(reference.id); id.size() > 2 && textOf(id[0]) == "storage")
            classes.try_emplace(Storages::keyOf(id[2]), nameOf(id[1]));
    Storages storages;
    for (const Value& key : itemsOf(keys)) {
        const auto found = classes.find(Storages::keyOf(key));
        if (found == classes.end())
            fail("it is damaged: it lists the storage {}, which nothing describes", quote(Storages::keyOf(key)));
        storages.read(cursor, key, TorchType::named(found->second));
    }

    const auto resolve = [&](const Persistent& reference) {
        const auto id = itemsOf(reference.id);
        const Value key = requireItem(reference.id, 2, "storage key");
        return id.size() > 5 && !isNone(id[5]) ? storages.find(key, requireItem(id[5], 1, "offset"))
                                               : storages.find(key);
    };
    Collection file;
    file.addMetadata(translated("container"), translated("pickle stream, as before PyTorch 1.6"));
    addCheckpoint(file, {&heap, root, pickleBytes, resolve, "", input.stem()}, input);
    file.trailingBytes = cursor.remaining();
    return file;
}

Collection readTorchTar(const Input& input) {
    const auto members = readTarMembers(input.source(), input.job());
    const auto open = [&](const std::string& name) {
        const auto found = members.find(name);
        if (found == members.end())
            fail("it is a tar archive, but not a whole PyTorch checkpoint: it has no \"{}\"; try unpacking it", name);
        return ByteCursor(found->second, input.job());
    };
    Heap heap;
    const Storages storages = readTarStorages(open("storages"), heap);
    const Storages tensors = readTarTensors(open("tensors"), storages, heap);
    ByteCursor pickle = open("pickle");
    const Value root = readPickle(pickle, heap);

    const auto resolve = [&](const Persistent& reference) { return tensors.find(reference.id); };
    Collection file;
    file.addMetadata(translated("container"), translated("tar archive, as in PyTorch 0.1"));
    addCheckpoint(file, {&heap, root, pickle.position(), resolve, "", input.stem(), false}, input);
    return file;
}

} // namespace loupe
