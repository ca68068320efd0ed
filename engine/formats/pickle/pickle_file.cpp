#include "engine/formats/archive/decompressed_source.h"
#include "engine/formats/pickle/library_objects.h"
#include "engine/formats/python/pickle.h"
#include "engine/formats/torch/checkpoint_walk.h"
#include "engine/platform/limits.h"

#include <unordered_map>

// What pickle.dump and joblib.dump write, compressed or not.
namespace loupe {
namespace {

/// Protocols 0 and 1 have no signature. But they start with a container or a class, and put that into the memo.
bool startsPickle(std::string_view head) {
    using namespace std::string_view_literals;
    if (head.starts_with('\x80'))
        return head.size() > 1 && head[1] >= 2 && head[1] <= 5;
    head.remove_prefix(std::min(head.find_first_not_of('('), head.size()));
    if (head.empty() || "cdl}]VS"sv.find(head[0]) == std::string_view::npos)
        return false;
    const int lines = head[0] == 'c' ? 2 : head[0] == 'V' || head[0] == 'S' ? 1 : 0;
    head.remove_prefix(1);
    for (int line = 0; line < lines; ++line)
        head.remove_prefix(head.find('\n') + 1);
    return std::ranges::any_of(std::array{"p0\n"sv, "p1\n"sv, "q\0"sv, "q\1"sv},
                               [&](std::string_view put) { return head.starts_with(put); });
}

bool isPickleFile(const Input& input) {
    if (startsPickle(input.head()))
        return true;
    const std::optional<Compression> compression = compressionOf(input.head());
    std::string head;
    if (compression) // A text may start as zlib's header does.
        TensorEntry::guarded({},
                             [&](auto&) { head = decompressedHead(input.source(), *compression, 256, input.job()); });
    return startsPickle(head);
}

void addNextPickle(Collection& file, ByteCursor& cursor, const Input& input) {
    python::Heap heap;
    const std::int64_t start = cursor.position();
    const python::Value root =
        readPickle(cursor, heap, [&](python::Object& object) { return standardised(object, cursor, heap); });
    std::unordered_map<const python::Persistent*, TorchStorage> storages;
    const auto resolve = [&](const python::Persistent& reference) {
        if (!storages.contains(&reference))
            storages.emplace(&reference, pickledStorage(reference, input));
        return storages.at(&reference);
    };
    Checkpoint checkpoint{&heap,   root, std::min(cursor.position() - start, limits::headerBytes),
                          resolve, "",   input.stem()};
    checkpoint.isWhole = false;
    checkpoint.suspectsBytes = true;
    addCheckpoint(file, checkpoint, input);
}

Collection readPickleFile(const Input& input) {
    const auto compression = startsPickle(input.head()) ? std::nullopt : compressionOf(input.head());
    ByteCursor cursor(compression ? decompressedSource(input.source(), *compression, input.job()) : input.source(),
                      input.job());
    Collection file;
    do {
        addNextPickle(file, cursor, input);
    } while (compression && cursor.remaining() > 0);
    file.trailingBytes = cursor.remaining();
    return file;
}

} // namespace

Format pickleFormat() {
    return {.id = "pickle",
            .extensions = {"pkl", "pickle", "joblib"},
            .recognises = isPickleFile,
            .readIndex = readPickleFile};
}

} // namespace loupe
